// YAML reads `010` as 10, and `1.10` as 1.1. Where a document means text, its author means what they wrote.
import * as yaml from 'js-yaml';
import { isRecord } from '../../core/json/value.js';

/** A scalar whose value does not give its text back. */
class Spelled {
  constructor(
    readonly value: unknown,
    readonly text: string,
  ) {}
}

const TEXT_KEYS = new Set(['name', 'operationId', 'tags', 'pattern', 'title', 'summary', 'description']);
const VALUE_KEYS = new Set(['enum', 'const', 'default', 'examples']);

function keepingText(tag: yaml.ScalarTagDefinition): yaml.ScalarTagDefinition {
  return yaml.defineScalarTag<unknown>(tag.tagName, {
    ...tag,
    resolve(text, ...rest) {
      const isWide = /^-?\d{16,}$/.test(text) && !Number.isSafeInteger(Number(text));
      const value = isWide ? BigInt(text) : tag.resolve(text, ...rest);
      const isPlain = value === yaml.NOT_RESOLVED || String(value) === text || text === '' || text === '~';
      return isPlain ? value : new Spelled(value, text);
    },
  });
}

const keyOf = (key: unknown): unknown => (key instanceof Spelled ? key.text : key);
const mapTag: typeof yaml.mapTag = {
  ...yaml.mapTag,
  addPair: (map, key, value) => yaml.mapTag.addPair(map, keyOf(key), value),
  has: (map, key) => yaml.mapTag.has(map, keyOf(key)),
};

/** In the core schema, `2030-01-31`, `no` and `on` are text, as OpenAPI requires. What it loads needs `settleScalars`. */
export const schema = yaml.CORE_SCHEMA.withTags(
  yaml.mergeTag,
  mapTag,
  [yaml.intCoreTag, yaml.floatCoreTag, yaml.boolCoreTag].map(keepingText),
);

/** Makes each doubtful scalar its text or its value, in place. */
export function settleScalars(root: unknown): unknown {
  const seen = new Set<object>();
  function settle(node: unknown, isText: boolean, isVariable = false): unknown {
    if (node instanceof Spelled) return isText ? node.text : node.value;
    if (typeof node !== 'object' || node === null || seen.has(node)) return node;
    seen.add(node);
    const holder = node as Record<string, unknown>;
    const isString =
      isVariable ||
      [holder.type]
        .flat()
        .filter((type) => type !== 'null')
        .join() === 'string';
    for (const [key, child] of Object.entries(holder)) {
      // A server's variables are strings, and do not say so.
      if (key === 'variables' && 'url' in holder)
        for (const each of Object.values(Object(child))) settle(each, false, true);
      const isName = TEXT_KEYS.has(key) || (key === 'required' && Array.isArray(child));
      const settled = settle(child, isRecord(node) ? isName || (isString && VALUE_KEYS.has(key)) : isText);
      if (settled !== child) holder[key] = settled;
    }
    return node;
  }
  return settle(root, false);
}
