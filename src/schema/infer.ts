import { isToolImage } from '../core/binding-values.js';
import { isRecord } from '../core/json/value.js';
import type { Shape } from './model.js';

const MAX_DEPTH = 5;
const MAX_SAMPLES = 100;
const MAX_FIELDS = 40;

/** The shape that some values have in common. It holds none of them. */
export function inferShape(values: readonly unknown[], depth = 0): Shape {
  if (values.length === 0 || depth > MAX_DEPTH) return { kind: 'unknown' };
  const samples = values.slice(0, MAX_SAMPLES);
  const kinds = new Set(samples.map(kindOf));
  if (kinds.has('number')) kinds.delete('integer');
  const members = [...kinds].map((kind): Shape => {
    const alike = samples.filter((value) => kindOf(value) === kind);
    if (kind === 'object') return inferObject(alike as Record<string, unknown>[], depth);
    if (kind !== 'list') return { kind };
    const items = (alike as unknown[][]).flatMap((list) => list.slice(0, MAX_SAMPLES));
    return { kind, item: inferShape(items, depth + 1) };
  });
  members.sort((a, b) => Number(a.kind === 'null') - Number(b.kind === 'null'));
  return members.length === 1 ? (members[0] as Shape) : { kind: 'union', members };
}

function inferObject(objects: Record<string, unknown>[], depth: number): Shape {
  const names = [...new Set(objects.flatMap((object) => Object.keys(object)))];
  // Keys that look like data, such as ids and addresses, are values too.
  if (names.length > MAX_FIELDS || names.some((name) => !/^[A-Za-z_$@][A-Za-z_ -]*\d{0,3}[A-Za-z_]*$/.test(name))) {
    return {
      kind: 'map',
      value: inferShape(
        objects.flatMap((object) => Object.values(object)),
        depth + 1,
      ),
    };
  }
  const fields = names.map((name) => {
    const present = objects.filter((object) => Object.hasOwn(object, name)).map((object) => object[name]);
    return { name, required: present.length === objects.length, shape: inferShape(present, depth + 1) };
  });
  return { kind: 'object', name: '', fields };
}

function kindOf(value: unknown) {
  if (Array.isArray(value)) return 'list';
  if (isToolImage(value)) return 'image';
  if (isRecord(value)) return 'object';
  if (typeof value === 'bigint') return 'wideInteger';
  if (typeof value === 'number') return Number.isInteger(value) ? 'integer' : 'number';
  return typeof value === 'string' ? 'string' : typeof value === 'boolean' ? 'boolean' : 'null';
}
