import { encodeJson } from '../core/json/codec.js';
import { isRecord } from '../core/json/value.js';
import { compareText } from '../core/text.js';
import { sortKeys } from './arrange.js';
import { type Draft, NULL, objectOf, unionOf } from './draft.js';

/** The union of exactly these values, in an order that does not depend on theirs. */
export function literalsOf(values: readonly unknown[]): Draft {
  if (values.every((value) => typeof value === 'string')) return unionOf([...new Set(values)].sort().map(literalOf));
  const text = (value: unknown): string => (typeof value === 'string' ? `"${value}` : encodeJson(sortKeys(value)));
  const isNumber = (value: unknown): value is number => typeof value === 'number' || typeof value === 'bigint';
  const distinct = [...new Map(values.map((value) => [text(value), value]))];
  distinct.sort(([aText, a], [bText, b]) =>
    isNumber(a) && isNumber(b)
      ? a < b
        ? -1
        : 1
      : Number(isNumber(b)) - Number(isNumber(a)) || compareText(aText, bText),
  );
  return unionOf(distinct.map(([, value]) => literalOf(value)));
}

function literalOf(value: unknown): Draft {
  if (value === null) return NULL;
  if (Array.isArray(value)) return { form: { kind: 'tuple', items: value.map(literalOf), minItems: value.length } };
  if (!isRecord(value)) return { form: { kind: 'literal', value: value as string | number | bigint | boolean } };
  const fields = Object.keys(value).map((name) => ({ name, required: true, shape: literalOf(value[name]) }));
  return objectOf(fields, undefined);
}
