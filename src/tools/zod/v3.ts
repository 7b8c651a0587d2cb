import type { StandardSchemaV1 } from '@standard-schema/spec';
import { isRecord } from '../../core/json/value.js';
import { MOST_LISTED } from '../violations.js';
import { allowAhead, parsedAhead } from './ahead.js';
import { copyDefinition } from './copy.js';
import { branchFinder, type Outline } from './outline.js';

type Issue = { message: string; path: PropertyKey[] };
type Parsed = { success: true; data: unknown } | { success: false; error: { issues: Issue[] } };
type Length = { value: number } | null;

/** A schema of zod 3, or of `zod/v3`. */
export interface Zod3Schema {
  readonly _input: unknown;
  readonly _output: unknown;
  readonly _def: object;
  safeParseAsync(value: unknown): Promise<unknown>;
}

interface Input {
  data: unknown;
  path: PropertyKey[];
  parent: { common: { issues: unknown[]; async: boolean } };
}
interface Node {
  _def: {
    typeName: string;
    optionsMap?: Map<unknown, unknown>;
    effect?: { type: string };
    options?: Node[];
    value?: unknown;
    shape?(): Record<string, Node>;
    getter?(): Node;
  } & Partial<Record<'type' | 'innerType' | 'schema' | 'in' | 'valueType', Node>> &
    Partial<Record<'exactLength' | 'minLength' | 'maxLength', Length>>;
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
  const node = boundedZod3(schema) as Node;
  const settle = (parsed: Parsed): StandardSchemaV1.Result<unknown> =>
    parsed.success ? { value: parsed.data } : { issues: parsed.error.issues };
  try {
    return settle(parseNow(node, value));
  } catch {
    // Throwing is how zod 3 says that a schema has an async refinement.
    return node.safeParseAsync(value).then(settle);
  }
}

function parseNow(node: Node, value: unknown): Parsed {
  answers = new Map();
  try {
    return node.safeParse(value);
  } finally {
    answers = undefined;
  }
}

/** A copy that accepts the same values, with safe patterns, few issues, and no repeated work in recursive unions. */
export function boundedZod3(part: unknown): unknown {
  // A check is a plain object, which may hold a pattern.
  if (!isZod3(part)) return isRecord(part) && 'kind' in part ? copyDefinition(part, boundedZod3) : part;
  const node = part as unknown as Node;
  let copy = copies.get(node);
  if (copy) return copy;
  const definition = copyDefinition(node._def, boundedZod3);
  if (definition.optionsMap)
    definition.optionsMap = new Map(Array.from(definition.optionsMap, ([tag, option]) => [tag, boundedZod3(option)]));
  copy = rebuild(node, definition);
  const parse = boundedParse(copy);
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

export function outlineZod3(schema: object): Outline {
  const { typeName, type, shape, valueType, value, options, getter, effect, ...rest } = (schema as Node)._def;
  if (typeName === 'ZodArray') return { items: type };
  if (typeName === 'ZodObject') return { fields: shape?.() };
  if (typeName === 'ZodRecord') return { otherFields: valueType };
  if (typeName === 'ZodLiteral') return { literals: [value] };
  const inner =
    getter?.() ?? rest.innerType ?? rest.schema ?? rest.in ?? (typeName === 'ZodBranded' ? type : undefined);
  return { choices: inner && effect?.type !== 'preprocess' ? [inner] : options };
}

function rebuild(node: Node, definition: object): Node {
  return new (node.constructor as new (definition: object) => Node)(definition);
}

function boundedParse(node: Node): Node['_parse'] {
  const { typeName, options = [] } = node._def;
  const parse = node._parse.bind(node);
  if (typeName === 'ZodArray') return takingItemsAhead(node, parse);
  if (typeName !== 'ZodUnion') return parse;
  const [find, tryEach] = [branchFinder(options, outlineZod3), remembering(node, parse)];
  return (input) => find(input.data)?._parse(input) ?? tryEach(input);
}

function takingItemsAhead(list: Node, parse: Node['_parse']): Node['_parse'] {
  const { exactLength, minLength, maxLength } = list._def;
  const [least, most] = [(exactLength ?? minLength)?.value ?? 0, (exactLength ?? maxLength)?.value ?? Infinity];
  const item = list._def.type as Node;
  allowAhead(item, async (items, isAsync) => {
    const bare = rebuild(list, { ...list._def, exactLength: null, minLength: null, maxLength: null });
    const parsed = isAsync ? await bare.safeParseAsync(items) : parseNow(bare, items);
    return parsed.success
      ? { values: parsed.data as unknown[], issues: [] }
      : { values: [], issues: parsed.error.issues };
  });
  return (input) => {
    const { data, parent } = input;
    const parsed = parsedAhead(item, data);
    if (parsed === undefined || !Array.isArray(data) || data.length < least) return parse(input);
    // One item too many is refused in the same words as a million.
    if (data.length > most) return parse({ data: data.slice(0, most + 1), path: input.path, parent });
    for (const issue of parsed.issues)
      parent.common.issues.push({ ...issue, path: [...input.path, ...(issue.path ?? [])] });
    return parsed.issues.length > 0 ? ABORTED : { status: 'valid', value: parsed.values };
  };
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
