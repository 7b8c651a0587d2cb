import { isRecord } from '../../core/json/value.js';
import { isNumeric, newPass, type Pass } from './check.js';

/** Unknown to a program, which therefore cannot choose items that collide. */
const SEED = (Math.random() * 2 ** 32) | 0;
const STEPS_WORTH_REMEMBERING = 256;
const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

/** A key whose value is `undefined` is not in the JSON. */
export function keysOf(object: Record<string, unknown>): string[] {
  const keys = Object.keys(object);
  for (const key of keys) if (object[key] === undefined) return keys.filter((each) => object[each] !== undefined);
  return keys;
}

/** One form for each number, so that `===` and `Set` compare them exactly. */
export function exact(value: unknown): unknown {
  if (!isNumeric(value)) return value;
  return Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER ? BigInt(value) : Number(value);
}

function areEqual(a: unknown, b: unknown): boolean {
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, at) => areEqual(item, b[at]));
  if (!isRecord(a) || !isRecord(b)) return exact(a) === exact(b);
  const keys = keysOf(a);
  return keys.every((key) => Object.hasOwn(b, key) && areEqual(a[key], b[key])) && keys.length === keysOf(b).length;
}

/** Tests whether a value equals one of these, in time that does not grow with their number. */
export function membership(allowed: readonly unknown[]): (value: unknown, pass: Pass) => boolean {
  const leaves = new Set(allowed.map(exact));
  const byHash = new Map<number, unknown[]>();
  for (const each of allowed.filter((each) => Object(each) === each)) {
    const hash = hashOf(each, newPass());
    byHash.set(hash, [...(byHash.get(hash) ?? []), each]);
  }
  return (value, pass) =>
    typeof value === 'object' && value !== null
      ? byHash.size > 0 && (byHash.get(hashOf(value, pass)) ?? []).some((each) => areEqual(each, value))
      : leaves.has(exact(value));
}

/** The indexes of the first two equal items, found by hashing. */
export function findDuplicate(items: readonly unknown[], pass: Pass): [number, number] | undefined {
  if (items.length < 2) return undefined;
  const mask = 2 ** Math.ceil(Math.log2(items.length * 2)) - 1;
  // A slot holds an item's index plus one. A Map is several times slower, and ends at 2^24 entries.
  const slots = items.length < 64 ? new Array<number>(mask + 1) : new Int32Array(mask + 1);
  const hashes: number[] = [];
  for (let index = 0; index < items.length; index++) {
    const hash = hashOf(items[index], pass) >> 1;
    let slot = hash & mask;
    for (let taken = slots[slot]; taken; taken = slots[slot]) {
      if (hashes[taken - 1] === hash && areEqual(items[taken - 1], items[index])) return [taken - 1, index];
      slot = (slot + 1) & mask;
    }
    slots[slot] = index + 1;
    hashes.push(hash);
  }
  return undefined;
}

function hashOf(value: unknown, pass: Pass): number {
  pass.steps++;
  if (typeof value === 'object' && value !== null) return hashOfContainer(value, pass);
  const leaf = exact(value);
  if (typeof leaf === 'number') {
    // Adding zero turns -0 into 0.
    double[0] = leaf + 0;
    return mix(mix(SEED, halves[0] as number), halves[1] as number);
  }
  const text = typeof leaf === 'bigint' ? leaf.toString(16) : String(leaf);
  let hash = mix(SEED, (typeof leaf).length + (typeof leaf === 'string' ? 8 : 0));
  for (let index = 0; index < text.length; index++) hash = mix(hash, text.charCodeAt(index));
  pass.steps += text.length >> 3;
  return hash;
}

/** Large parts are remembered, or a tree with `uniqueItems` at each level would be hashed once for each. */
function hashOfContainer(value: object, pass: Pass): number {
  let hash = pass.hashes?.get(value);
  if (hash !== undefined) return hash;
  const before = pass.steps;
  hash = mix(SEED, Array.isArray(value) ? 1 : 2);
  if (Array.isArray(value)) for (const item of value) hash = mix(hash, hashOf(item, pass));
  else {
    for (const key in value) {
      const child = (value as Record<string, unknown>)[key];
      if (child !== undefined) hash = (hash + mix(Math.imul(hashOf(key, pass), 31), hashOf(child, pass))) | 0;
    }
  }
  if (pass.steps - before > STEPS_WORTH_REMEMBERING) {
    pass.hashes ??= new Map();
    pass.hashes.set(value, hash);
  }
  return hash;
}

function mix(hash: number, word: number): number {
  const first = Math.imul(hash ^ word, 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 15), 0xc2b2ae35);
  return second ^ (second >>> 13);
}
