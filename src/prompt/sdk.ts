import { createHash } from 'node:crypto';
import type MiniSearch from 'minisearch';
import type { Renderer } from '../../renderers/kit/renderer.js';
import { encodeJson } from '../core/json/codec.js';
import { nearest } from '../core/nearest.js';
import { shorten } from '../core/text.js';
import { type CatalogReading, readCatalog, type ToolSchema } from '../schema/catalog.js';
import { originNotes } from './origins.js';
import { indexLine, searchIndex } from './search.js';

const digests = new WeakMap<ToolSchema, string>();

/** One list of tools in one language. Whatever is asked of it is worked out once. */
export class Sdk {
  readonly byName: ReadonlyMap<string, ToolSchema>;
  readonly aliases: ReadonlyMap<string, string>;
  readonly #usages = new Map<string, string>();
  #reading: CatalogReading | undefined;
  #declarations: string | undefined;
  #index: MiniSearch | undefined;

  constructor(
    readonly schemas: readonly ToolSchema[],
    readonly renderer: Renderer,
  ) {
    this.byName = new Map(schemas.map((schema) => [schema.name, schema]));
    this.aliases = renderer.aliases?.([...this.byName.keys()]) ?? new Map();
  }

  get reading(): CatalogReading {
    this.#reading ??= readCatalog(this.schemas);
    return this.#reading;
  }

  get declarations(): string {
    this.#declarations ??= this.renderer.declarations(this.reading.catalog);
    return this.#declarations;
  }

  /** The declarations of some of the tools, with the types that they need. */
  declare(schemas: readonly ToolSchema[], reservedNames: Iterable<string> = []): { text: string; typeNames: string[] } {
    const { catalog, typeNames } = readCatalog(schemas, reservedNames);
    return { text: this.renderer.declarations({ ...catalog, toolNames: [...this.byName.keys()] }), typeNames };
  }

  describe(names: readonly string[]): string {
    const schemas = [...new Set(names.map((name) => this.#find(name)))];
    return [this.declare(schemas).text, ...originNotes(schemas)].join('\n');
  }

  /** One line for each of the best matches, or without a query, for every tool. */
  search(query: string, limit: number): string {
    if (query.trim() === '') return this.schemas.map((schema) => indexLine(schema, 80)).join('\n');
    this.#index ??= searchIndex(this.schemas);
    const hits = this.#index.search(query.slice(0, 1000)).slice(0, limit);
    return (
      hits.map(({ id }) => indexLine(this.#find(id), 200)).join('\n') ||
      `No tool matches ${JSON.stringify(shorten(query, 100))}.`
    );
  }

  /** How to call a tool, for the error of a call that got it wrong. */
  usage(name: string): string {
    let usage = this.#usages.get(name);
    if (usage === undefined) {
      const { catalog } = readCatalog([{ ...this.#find(name), outputSchema: undefined }]);
      const [tool] = catalog.tools;
      usage = `Usage: ${shorten((tool && this.renderer.signature?.(tool, catalog)) ?? this.declare([this.#find(name)]).text, 2000)}`;
      this.#usages.set(name, usage);
    }
    return usage;
  }

  #find(name: string): ToolSchema {
    const schema = this.byName.get(name) ?? this.byName.get(this.aliases.get(name) ?? '');
    if (schema) return schema;
    const near = nearest(name, [...this.byName.keys()]);
    throw new Error(
      `There is no tool ${JSON.stringify(name)}. ${near ? `Did you mean ${JSON.stringify(near)}?` : 'Find one with sdk.search.'}`,
    );
  }
}

/** Equal for tools that are declared alike, however their schemas are written. */
export function digestOf(schema: ToolSchema): string {
  let digest = digests.get(schema);
  if (digest === undefined) {
    digest = createHash('sha256')
      .update(encodeJson(readCatalog([schema]).catalog))
      .digest('hex')
      .slice(0, 16);
    digests.set(schema, digest);
  }
  return digest;
}
