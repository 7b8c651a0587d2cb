import { isToolImage } from '../core/binding-values.js';
import { isRecord } from '../core/json/value.js';
import type { Shape } from './model.js';

const MAX_DEPTH = 5;
const MAX_SAMPLES = 100;
const MAX_FIELDS = 40;
const MAX_NAME_CHARS = 64;
/** In the whole shape. Forty fields at each of five levels would be as long as the value. */
const MAX_TOTAL_FIELDS = 400;

/** The shape that some values have in common. It holds none of them. */
export function inferShape(values: readonly unknown[], depth = 0, budget = { fields: MAX_TOTAL_FIELDS }): Shape {
  if (values.length === 0 || depth > MAX_DEPTH) return { kind: 'unknown' };
  const samples = values.slice(0, MAX_SAMPLES);
  const kinds = new Set(samples.map(kindOf));
  if (kinds.has('number')) kinds.delete('integer');
  const members = [...kinds].map((kind): Shape => {
    const alike = samples.filter((value) => kindOf(value) === kind);
    if (kind === 'object') return inferObject(alike as Record<string, unknown>[], depth, budget);
    if (kind !== 'list') return { kind };
    const items = (alike as unknown[][]).flatMap((list) => list.slice(0, MAX_SAMPLES));
    return { kind, item: inferShape(items, depth + 1, budget) };
  });
  members.sort((a, b) => Number(a.kind === 'null') - Number(b.kind === 'null'));
  return members.length === 1 ? (members[0] as Shape) : { kind: 'union', members };
}

function inferObject(objects: Record<string, unknown>[], depth: number, budget: { fields: number }): Shape {
  const keys = objects.map((object) => Object.keys(object).slice(0, MAX_SAMPLES));
  const names = [...new Set(keys.flat())];
  // Keys that look like data, such as ids and addresses, are values too.
  if (names.length > MAX_FIELDS || !names.every(isFieldName)) {
    return {
      kind: 'map',
      value: inferShape(
        objects.flatMap((object, index) => (keys[index] ?? []).map((key) => object[key])),
        depth + 1,
        budget,
      ),
    };
  }
  if (names.length > budget.fields) return { kind: 'map', value: { kind: 'unknown' } };
  budget.fields -= names.length;
  const fields = names.map((name) => {
    const present = objects.filter((object) => Object.hasOwn(object, name)).map((object) => object[name]);
    return { name, required: present.length === objects.length, shape: inferShape(present, depth + 1, budget) };
  });
  return { kind: 'object', name: '', fields };
}

function isFieldName(name: string): boolean {
  return name.length <= MAX_NAME_CHARS && /^[A-Za-z_$@][A-Za-z_ -]*\d{0,3}[A-Za-z_]*$/.test(name);
}

function kindOf(value: unknown) {
  if (Array.isArray(value)) return 'list';
  if (isToolImage(value)) return 'image';
  if (value instanceof Uint8Array) return 'bytes';
  if (isRecord(value)) return 'object';
  if (typeof value === 'bigint') return 'wideInteger';
  if (typeof value === 'number') return Number.isInteger(value) ? 'integer' : 'number';
  return typeof value === 'string' ? 'string' : typeof value === 'boolean' ? 'boolean' : 'null';
}
