import { MOST_LISTED } from '../violations.js';
import { allowAhead, parsedAhead } from './ahead.js';
import { copyDefinition, safeRegExp } from './copy.js';
import { branchFinder, type Outline } from './outline.js';

interface Payload {
  value: unknown;
  issues: { path?: PropertyKey[]; continue?: boolean }[];
  aborted?: boolean;
}
type Run = (payload: Payload, context: object) => Payload | Promise<Payload>;
interface Node {
  _zod: {
    def: { type?: string; pattern?: unknown; [key: string]: unknown };
    constr: new (definition: object) => Node;
    /** `parse`, and then the schema's checks. */
    run: Run;
    parse: Run;
    pattern?: RegExp;
  };
}

/** The issues that a container's members have given so far. */
type Counter = { issues: number };

/** The key of the schema that each kind of container applies to any number of members. */
const MEMBERS: Record<string, string[]> = {
  array: ['element'],
  record: ['valueType', 'keyType'],
  tuple: ['rest'],
  object: ['catchall'],
};
const WRAPPERS = new Set(
  'union intersection optional nullable default prefault nonoptional catch readonly pipe lazy success'.split(' '),
);
/** A union this far inside itself keeps its answers. Shallow ones, the great majority, pay nothing. */
const NESTING_TO_REMEMBER = 2;

const copies = new WeakMap<object, Node>();

export function isZod4(schema: unknown): boolean {
  return typeof (schema as Node | undefined)?._zod?.constr === 'function';
}

/**
 * A copy of a zod 4 schema that accepts the same values, and that no value can make slow. zod has no
 * option for any of this: it builds every issue, backtracks in patterns, and retries a union's children.
 */
export function boundedZod4<Schema>(schema: Schema): Schema {
  if (!isZod4(schema)) return schema;
  const node = schema as Node;
  const copy = copies.get(node) ?? bound(node);
  copies.set(node, copy);
  return copy as Schema;
}

function bound(node: Node): Node {
  const { def, constr } = node._zod;
  const type = def.type ?? '';
  const hasPattern = Object.values(Object.getOwnPropertyDescriptors(def)).some(({ value }) => value instanceof RegExp);
  const isCopied = type in MEMBERS || WRAPPERS.has(type) || ['string', 'bigint', 'template_literal'].includes(type);
  // Custom schemas and checks get their logic after they are constructed, so a copy would lose it.
  if (!(isCopied || hasPattern) || typeof def.fn === 'function') return node;
  const definition = copyDefinition(def, boundedZod4);
  const counter = { issues: 0 };
  // A key that its schema refuses is no fault in a loose record, or where it is tried again as a number.
  const members = (MEMBERS[type] ?? []).filter(
    (key) => isZod4(definition[key]) && (key !== 'keyType' || (def.mode !== 'loose' && isText(def.keyType as Node))),
  );
  for (const key of members) definition[key] = counted(definition[key] as Node, counter);
  const copy = new constr(definition);
  const internals = copy._zod;
  const { run } = internals;
  if (type === 'array') internals.run = takingItemsAhead(copy, counter);
  else if (members.length > 0) internals.run = counting(run, counter);
  else if (type === 'union')
    internals.run = isPlainUnion(def) ? byTags(remembering(run), definition.options as Node[]) : remembering(run);
  else if (type === 'bigint') internals.run = (payload, context) => run(widen(payload), context);
  else if (type === 'template_literal' && internals.pattern) internals.pattern = safeRegExp(internals.pattern);
  return copy;
}

export function outlineZod4(schema: object): Outline {
  const { type, innerType, getter, options, element, shape, catchall, valueType, values, ...rest } = (schema as Node)
    ._zod.def;
  if (type === 'array') return { items: uncounted(element as Node) };
  if (type === 'object') return { fields: shape as Record<string, Node>, otherFields: catchall as Node };
  if (type === 'record') return { otherFields: valueType as Node };
  if (type === 'literal') return { literals: values as unknown[] };
  if (type === 'union') return { choices: options as Node[] };
  const inner = type === 'lazy' ? (getter as () => Node)() : (innerType ?? rest.in);
  return inner && WRAPPERS.has(type ?? '') ? { choices: [inner] } : {};
}

function takingItemsAhead({ _zod: { def, constr, run } }: Node, counter: Counter): Run {
  const item = uncounted(def.element as Node);
  allowAhead(item, async (items, isAsync) => {
    const bare = counting(new constr({ type: 'array', element: def.element })._zod.run, counter);
    const { value, issues } = await bare({ value: items, issues: [] }, { async: isAsync });
    return { values: value as unknown[], issues };
  });
  const whole = counting(run, counter);
  return (payload, context) => {
    const parsed = parsedAhead(item, payload.value);
    if (parsed === undefined) return whole(payload, context);
    const issues: Payload['issues'] = parsed.issues;
    // The list's own refinements must not see it cut short.
    if (issues.length > MOST_LISTED) for (const issue of issues) issue.continue = false;
    payload.value = parsed.values;
    payload.issues.push(...issues);
    if (!Object(def.checks).length) return payload;
    const checksOnly = new constr(def)._zod;
    checksOnly.parse = () => payload;
    return checksOnly.run(payload, context);
  };
}

function isText({ _zod: { def } }: Node): boolean {
  return def.type === 'string' || def.type === 'template_literal';
}

/** A small integer always arrives as a number. */
function widen(payload: Payload): Payload {
  if (Number.isSafeInteger(payload.value)) payload.value = BigInt(payload.value as number);
  return payload;
}

function counting(run: Run, counter: Counter): Run {
  return (payload, context) => {
    const outer = counter.issues;
    counter.issues = 0;
    try {
      return run(payload, context);
    } finally {
      counter.issues = outer;
    }
  };
}

/** Passes over a container's remaining members once it has more issues than can be listed. */
function counted(member: Node, counter: Counter): Node {
  const run: Run = (payload, context) => {
    if (counter.issues > MOST_LISTED) return payload;
    const result = member._zod.run(payload, context);
    if (result instanceof Promise || result.issues.length === 0) return result;
    counter.issues += result.issues.length;
    // The container's own refinements must not see the members that were passed over.
    if (counter.issues > MOST_LISTED) for (const issue of result.issues) issue.continue = false;
    return result;
  };
  return Object.create(member, { _zod: { value: Object.create(member._zod, { run: { value: run } }) } });
}

function uncounted(member: Node): Node {
  return Object.getPrototypeOf(member);
}

/** A union with checks or a message of its own must be run whole. */
function isPlainUnion({ checks, error, discriminator }: Node['_zod']['def']): boolean {
  return !Object(checks).length && error === undefined && discriminator === undefined;
}

function byTags(run: Run, options: Node[]): Run {
  const find = branchFinder(options, outlineZod4);
  return (payload, context) => {
    const branch = find(payload.value);
    return branch ? branch._zod.run(payload, context) : run(payload, context);
  };
}

function remembering(run: Run): Run {
  const answers = new WeakMap<object, Map<unknown, Payload | Promise<Payload>>>();
  let nesting = 0;
  let entries = 0;
  return (payload, context) => {
    const { value } = payload;
    if (typeof value !== 'object' || value === null) return run(payload, context);
    const before = ++entries;
    let answer = nesting >= NESTING_TO_REMEMBER ? answers.get(context)?.get(value) : undefined;
    if (answer === undefined) {
      nesting++;
      try {
        answer = run(payload, context);
      } finally {
        nesting--;
      }
      if (nesting < NESTING_TO_REMEMBER || entries - before < 4) return answer;
      answers.set(context, (answers.get(context) ?? new Map()).set(value, answer));
    }
    return answer instanceof Promise ? answer.then(copyPayload) : copyPayload(answer);
  };
}

/** Whoever gets a result adds its own step to the path of each issue. */
function copyPayload(payload: Payload): Payload {
  return { ...payload, issues: payload.issues.map((issue) => ({ ...issue, path: issue.path?.slice() })) };
}
