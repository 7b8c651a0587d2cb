// Makes calls from a schema alone, without the type model. Ajv says which are valid.
import { Ajv2020 } from 'ajv/dist/2020.js';
import { repairSchema } from './repair-schema.js';

const STRUCTURAL = new Set(['type', 'enum', 'const', 'required', 'additionalProperties']);

/** Whether a value has the right types. Bounds and patterns, which no type holds, are not counted. */
export function typeJudge(schema) {
  const loose = JSON.parse(
    JSON.stringify(repairSchema(schema), function (key, value) {
      if (key === 'oneOf' && Array.isArray(value)) return undefined;
      const isRule =
        /^(?:min|max|exclusive|multipleOf|pattern$|format$|unique)/.test(key) &&
        typeof value !== 'object' &&
        !STRUCTURAL.has(key);
      if (isRule || (['if', 'not'].includes(key) && this.else?.type === undefined && !this.else?.$ref))
        return undefined;
      return Array.isArray(value?.oneOf)
        ? { ...value, allOf: [...(value.allOf ?? []), { anyOf: value.oneOf }] }
        : value;
    }),
  );
  return new Ajv2020({ strict: false, validateSchema: false, logger: false, ownProperties: true }).compile(loose);
}

/** An instance with every optional field, or with none. `branch` picks among alternatives. */
export function instanceOf(root, { full, branch }) {
  const resolve = (ref) =>
    ref
      .split('/')
      .slice(1)
      .reduce((node, key) => node?.[key], root);
  const choose = (list) => list[branch % list.length];
  const merge = (a, b) => ({
    ...a,
    ...b,
    properties: a.properties || b.properties ? mergeFields(a.properties ?? {}, b.properties ?? {}) : undefined,
    required: [...(a.required ?? []), ...(b.required ?? [])],
  });

  const mergeFields = (a, b) =>
    Object.fromEntries(
      Object.entries({ ...b, ...a }).map(([name, field]) => [name, b[name]?.type === 'integer' ? b[name] : field]),
    );

  function make(schema, depth) {
    if (typeof schema !== 'object' || depth > 12) return null;
    const { $ref, allOf, anyOf, oneOf, ...own } = schema;
    if ($ref)
      return make(merge({ ...own, allOf, anyOf, oneOf }, ($ref.startsWith('#') && resolve($ref)) || {}), depth + 1);
    if (allOf) return make(allOf.reduce(merge, { ...own, anyOf, oneOf }), depth);
    if (anyOf ?? oneOf) return make(merge(own, choose(anyOf ?? oneOf)), depth + 1);
    if ('const' in own) return own.const;
    if (own.enum) return choose(own.enum);
    const type = choose([own.type ?? (own.properties ? 'object' : 'string')].flat());
    if (type === 'array') {
      const tuple = own.prefixItems ?? (Array.isArray(own.items) && own.items);
      return tuple
        ? Object.assign(
            tuple.map((item) => make(item, depth + 1)),
            { isTuple: true },
          )
        : depth > 6
          ? []
          : [make(own.items ?? {}, depth + 1)];
    }
    if (type !== 'object') return { string: 'text', integer: 3, number: 2.5, boolean: true, null: null }[type];
    const fields = Object.entries(own.properties ?? {}).filter(
      ([name, field]) => field !== false && ((full && depth < 6) || own.required?.includes(name)),
    );
    return Object.fromEntries(fields.map(([name, field]) => [name, make(field, depth + 1)]));
  }
  return make(root, 0);
}

/** Copies of a value, each with one leaf of another type. */
export function* withOneWrongLeaf(value) {
  if (typeof value !== 'object' || value === null) {
    yield typeof value === 'string' ? 12345 : 'wrong';
    return;
  }
  for (const [key, child] of Object.entries(value)) {
    for (const wrong of withOneWrongLeaf(child)) {
      yield Array.isArray(value)
        ? Object.assign([], value, { [key]: wrong })
        : Object.fromEntries(Object.entries(value).map(([name, old]) => [name, name === key ? wrong : old]));
    }
  }
}
