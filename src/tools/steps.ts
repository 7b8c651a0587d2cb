import { setImmediate } from 'node:timers/promises';

/** From this size, one pass over a value takes long enough to matter to other runs. */
export const LARGE_BYTES = 100_000;

/** One immediate alone can come before any timer or input has had a turn. */
export async function letOthersRun(): Promise<void> {
  await setImmediate();
  await setImmediate();
}

/** About how much work a value is: 1 for each part, and for every 16 characters. It stops counting at `most`. */
export function weigh(value: unknown, most: number): number {
  if (typeof value === 'string') return 1 + (value.length >> 4);
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return 1;
  let weight = 1;
  if (Array.isArray(value))
    for (let at = 0; at < value.length && weight < most; at++) weight += weigh(value[at], most - weight);
  else for (const key in value) if (weight < most) weight += weigh(Reflect.get(value, key), most - weight);
  return weight;
}
