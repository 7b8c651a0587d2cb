import type { StandardSchemaV1 } from '@standard-schema/spec';
import { isRecord } from '../../core/json/value.js';
import { lazyRequire } from '../../core/package.js';
import { DATE_KEYWORD } from '../../schema/keywords.js';
import { MOST_LISTED } from '../violations.js';
import { copyDefinition } from './copy.js';
import { branchFinder, type Tags } from './tags.js';

type Parsed = { success: true; data: unknown } | { success: false; error: { issues: StandardSchemaV1.Issue[] } };

/** A schema of zod 3, or of `zod/v3`. */
export interface Zod3Schema {
  readonly _input: unknown;
  readonly _output: unknown;
  readonly _def: object;
  safeParseAsync(value: unknown): Promise<unknown>;
}

interface Input {
  data: unknown;
  parent: { common: { issues: unknown[]; async: boolean } };
}
interface Node {
  _def: {
    typeName: string;
    optionsMap?: Map<unknown, unknown>;
    unknownKeys?: string;
    effect?: { type: string };
    options?: Node[];
    value?: unknown;
    shape?(): Record<string, Node>;
  };
  _parse(input: Input): unknown;
  safeParse(value: unknown): Parsed;
  safeParseAsync(value: unknown): Promise<Parsed>;
}

const copies = new WeakMap<object, Node>();
/** What each recursive part answered in the parse that is under way. */
let answers: Map<Node, Map<unknown, { result: unknown; issues: unknown[] }>> | undefined;
let entries = 0;

export function isZod3(schema: unknown): schema is Zod3Schema {
  const node = schema as Node | undefined;
  return typeof node?._parse === 'function' && typeof node._def?.typeName === 'string';
}

export function validateZod3(
  schema: Zod3Schema,
  value: unknown,
): StandardSchemaV1.Result<unknown> | Promise<StandardSchemaV1.Result<unknown>> {
  const node = bounded(schema) as Node;
  const settle = (parsed: Parsed): StandardSchemaV1.Result<unknown> =>
    parsed.success ? { value: parsed.data } : { issues: parsed.error.issues };
  answers = new Map();
  try {
    return settle(node.safeParse(value));
  } catch {
    // Throwing is how zod 3 says that a schema has an async refinement.
    return node.safeParseAsync(value).then(settle);
  } finally {
    answers = undefined;
  }
}

export function zod3JsonSchema(schema: Zod3Schema, side: 'input' | 'output'): unknown {
  const { zodToJsonSchema } = lazyRequire('zod-to-json-schema') as typeof import('zod-to-json-schema');
  return zodToJsonSchema(schema as never, {
    pipeStrategy: side,
    postProcess(json, given) {
      const { typeName, unknownKeys, effect } = given as Node['_def'];
      if (typeName === 'ZodDate') return { ...json, [DATE_KEYWORD]: true };
      if (side === 'output' && effect?.type === 'transform') return {};
      // As in zod 4's JSON Schema, an object that strips unknown keys says nothing of them.
      if (side === 'input' && unknownKeys === 'strip' && Object(json).additionalProperties === false)
        delete Object(json).additionalProperties;
      return json;
    },
  });
}

/** A copy that accepts the same values, with safe patterns, few issues, and no repeated work in recursive unions. */
function bounded(part: unknown): unknown {
  // A check is a plain object, which may hold a pattern.
  if (!isZod3(part)) return isRecord(part) && 'kind' in part ? copyDefinition(part, bounded) : part;
  const node = part as unknown as Node;
  let copy = copies.get(node);
  if (copy) return copy;
  const definition = copyDefinition(node._def, bounded);
  if (definition.optionsMap)
    definition.optionsMap = new Map(Array.from(definition.optionsMap, ([tag, option]) => [tag, bounded(option)]));
  copy = new (node.constructor as new (definition: object) => Node)(definition);
  const own = copy._parse.bind(copy);
  const parse =
    definition.typeName === 'ZodLazy'
      ? remembering(copy, own)
      : definition.typeName === 'ZodUnion'
        ? byTags(own, definition.options ?? [])
        : own;
  copy._parse = (input) => {
    if (input.parent.common.issues.length > MOST_LISTED) return ABORTED;
    // A small integer always arrives as a number.
    if (definition.typeName === 'ZodBigInt' && Number.isSafeInteger(input.data))
      input.data = BigInt(input.data as number);
    return parse(input);
  };
  copies.set(node, copy);
  return copy;
}

const ABORTED = Object.freeze({ status: 'aborted' });

function byTags(parse: Node['_parse'], options: Node[]): Node['_parse'] {
  const find = branchFinder(
    options,
    ({ _def }): Tags =>
      Object.entries(_def.shape?.() ?? {}).flatMap(([key, { _def: field }]) =>
        field.typeName === 'ZodLiteral' ? [[key, [field.value]]] : [],
      ),
  );
  return (input) => find(input.data)?._parse(input) ?? parse(input);
}

function remembering(node: Node, parse: Node['_parse']): Node['_parse'] {
  return (input) => {
    const { issues, async } = input.parent.common;
    if (async || answers === undefined || typeof input.data !== 'object') return parse(input);
    const known = answers.get(node)?.get(input.data);
    if (known) {
      issues.push(...known.issues);
      return known.result;
    }
    const [before, first] = [++entries, issues.length];
    const result = parse(input);
    if (entries - before >= 4)
      answers?.set(node, (answers.get(node) ?? new Map()).set(input.data, { result, issues: issues.slice(first) }));
    return result;
  };
}
