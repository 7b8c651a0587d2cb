import type * as z from 'zod';
import { showValue } from './errors.js';

/** Checks a caller's options. The error gives each bad option, its value and what it should be. */
export function parseOptions<T>(what: string, schema: z.ZodType<T>, given: unknown): T {
  const parsed = schema.safeParse(given, { reportInput: true });
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, input, message }) =>
    path.length === 0 ? message : `${path.join('.')} is ${showValue(input)} (${message})`,
  );
  throw new TypeError(`Invalid ${what}: ${faults.join('; ')}`);
}

export function checkKeys(what: string, given: object, known: string[]): void {
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown) throw new TypeError(`${what}.${unknown} is not supported. The keys are ${known.join(', ')}.`);
}
