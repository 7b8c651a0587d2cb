import { compareText } from '../core/text.js';
import { type Draft, objectOf, UNKNOWN } from './draft.js';
import { TypeGraph, type TypeNode } from './graph.js';
import type { Catalog, SchemaWarning } from './model.js';
import { SchemaReader } from './read.js';
import { shareTypes } from './sharing.js';

/** A tool as MCP's `tools/list` gives it. */
export interface ToolSchema {
  name: string;
  description?: string;
  inputSchema?: unknown;
  outputSchema?: unknown;
  /** What it is listed under, within its source. */
  group?: string;
  /** The source that it comes from, and what that says of its tools. */
  origin?: { name: string; notes?: string };
}

export interface CatalogReading {
  catalog: Catalog;
  warnings: SchemaWarning[];
  /** Every type name that declarations of this catalog may hold. */
  typeNames: string[];
}

/** Reads tool schemas into the type model. No type takes a name in `reservedNames`. */
export function readCatalog(schemas: readonly ToolSchema[], reservedNames: Iterable<string> = []): CatalogReading {
  const graph = new TypeGraph();
  const warnings: SchemaWarning[] = [];
  const sorted = schemas.toSorted((a, b) => compareText(a.name, b.name));
  const toolNames = sorted.map((tool) => tool.name);

  function add(tool: string, schema: 'input' | 'output', source: unknown): TypeNode {
    const warn = (pointer: string, message: string): void => void warnings.push({ tool, schema, pointer, message });
    const reader = new SchemaReader(source ?? true, schema, warn);
    const draft = schema === 'input' ? asArguments(reader.readRoot(), source) : reader.readRoot();
    const origin = { word: `${tool.split('__').at(-1)} ${schema === 'input' ? 'args' : 'result'}` };
    if (reader.hasReferences) graph.addDefinitions(draft, origin, warn);
    return graph.add(draft, origin);
  }

  const roots = sorted.map(({ name, inputSchema, outputSchema }) => ({
    input: add(name, 'input', inputSchema),
    output: add(name, 'output', outputSchema),
  }));
  const { types, shapeOf, names } = shareTypes(graph.nodes, roots, [...reservedNames, ...toolNames]);
  const tools = sorted.map(({ name, description }, index) => {
    const { input, output } = roots[index] as (typeof roots)[number];
    return {
      name,
      description: typeof description === 'string' ? description.trim() : '',
      input: shapeOf(input),
      output: shapeOf(output),
    };
  });
  return { catalog: { tools, types, toolNames }, warnings, typeNames: [...names.values()] };
}

/** Arguments are always an object. */
function asArguments(draft: Draft, source: unknown): Draft {
  if (source === undefined) return objectOf([], undefined);
  return draft.form.kind === 'unknown' ? { ...draft, form: { kind: 'map', value: UNKNOWN } } : draft;
}
