import { messageOf } from '../errors.js';
import { formatPath, isPlainObject, type JsonPath, MAX_DEPTH, MAX_INTEGER_DIGITS, NotJsonError } from './value.js';

interface CheckOptions {
  /** Stops early on a value that must be larger, however much of it is shared. */
  maxBytes?: number;
  /** Instances that the caller carries beside the JSON. */
  isAttachment?(value: object): boolean;
}

export interface Findings {
  hasBigNumbers: boolean;
  /** Its JSON text is at least this long. */
  minBytes: number;
  attachments: { at: JsonPath; value: object }[];
}

const FIXES: Record<string, string> = {
  undefined: 'Pass null.',
  function: 'Pass what it returns.',
  symbol: 'Pass a string.',
  Date: 'Pass .toISOString().',
  Map: 'Pass Object.fromEntries(...).',
  Set: 'Pass [...set].',
  Promise: 'Await it first.',
  RegExp: 'Pass .source.',
  URL: 'Pass .href.',
  Image: 'Show it with inspect(...), or pass its .path.',
};

/** Throws NotJsonError unless JSON holds the value without loss. */
export function checkJson(root: unknown, options: CheckOptions = {}): Findings {
  const check = new Check(options.maxBytes ?? 2 ** 29, options.isAttachment);
  check.visit(root, 0);
  return { hasBigNumbers: check.hasBigNumbers, minBytes: check.minBytes, attachments: check.attachments };
}

/** A class, since making closures for each check costs more than checking a small value does. */
class Check {
  hasBigNumbers = false;
  minBytes = 0;
  readonly attachments: Findings['attachments'] = [];
  readonly #path: (string | number)[] = [];
  readonly #holders: object[] = [];

  constructor(
    private readonly maxBytes: number,
    private readonly isAttachment: CheckOptions['isAttachment'],
  ) {}

  visit(value: unknown, depth: number): void {
    this.minBytes += typeof value === 'string' ? value.length + 2 : 1;
    if (this.minBytes > this.maxBytes) throw tooLarge(this.maxBytes);
    if (typeof value === 'string' || typeof value === 'boolean' || value === null) return;
    if (typeof value === 'object') this.#visitObject(value, depth);
    else if (typeof value === 'bigint') {
      this.hasBigNumbers = true;
      if (isTooLong(value))
        this.#refuse(depth, `is an integer of more than ${MAX_INTEGER_DIGITS} digits. Pass it as text.`);
    } else if (typeof value !== 'number' || !Number.isFinite(value)) this.#refuse(depth, describe(value));
    else if (Math.abs(value) > Number.MAX_SAFE_INTEGER) this.hasBigNumbers = true;
  }

  #visitObject(value: object, depth: number): void {
    const path = this.#path;
    const holders = this.#holders;
    if (depth === MAX_DEPTH) {
      const loop = holders.findIndex((holder, index) => holders.indexOf(holder) < index);
      if (loop >= 0) this.#refuse(loop, 'contains itself, and JSON cannot hold a cycle. Pass a copy without it.');
      this.#refuse(8, `... is nested more than ${MAX_DEPTH} levels deep. Flatten it.`);
    }
    holders[depth] = value;
    const converts = typeof (value as { toJSON?: unknown }).toJSON === 'function';
    if (Array.isArray(value) && !converts) {
      for (let index = 0; index < value.length; index++) {
        path[depth] = index;
        this.visit(value[index], depth + 1);
      }
    } else if (isPlainObject(value)) {
      if (converts || Object.getOwnPropertySymbols(value).some(isEnumerableIn, value)) {
        this.#refuse(depth, `has a ${converts ? 'toJSON function' : 'symbol key'}, which JSON cannot hold. Remove it.`);
      }
      for (const key in value) {
        path[depth] = key;
        let child: unknown;
        try {
          child = value[key];
        } catch (error) {
          this.#refuse(depth + 1, `threw when it was read: ${messageOf(error)}`);
        }
        this.minBytes += key.length;
        if (child !== undefined) this.visit(child, depth + 1);
      }
    } else if (this.isAttachment?.(value)) this.attachments.push({ at: path.slice(0, depth), value });
    else this.#refuse(depth, describe(value));
  }

  #refuse(depth: number, why: string): never {
    throw new NotJsonError(`${formatPath(this.#path.slice(0, depth))} ${why}`);
  }
}

export class TooLargeError extends NotJsonError {}

export function tooLarge(maxBytes: number): TooLargeError {
  return new TooLargeError(`$ is larger than the limit of ${maxBytes} bytes. Split it.`);
}

let integerLimit: bigint | undefined;

function isTooLong(value: bigint): boolean {
  if (Number.isFinite(Number(value))) return false;
  integerLimit ??= 10n ** BigInt(MAX_INTEGER_DIGITS);
  return value >= integerLimit || -value >= integerLimit;
}

function isEnumerableIn(this: object, key: symbol): boolean {
  return Object.prototype.propertyIsEnumerable.call(this, key);
}

function describe(value: unknown): string {
  if (typeof value === 'number') return `is ${value}, which JSON cannot hold. Pass null or a finite number.`;
  const type = typeof value === 'object' ? value?.constructor?.name || 'instance' : typeof value;
  const named = value === undefined ? type : `${/^[aeio]/i.test(type) ? 'an' : 'a'} ${type}`;
  return `is ${named}, which JSON cannot hold. ${Object.hasOwn(FIXES, type) ? FIXES[type] : fixFor(value)}`;
}

function fixFor(value: unknown): string {
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return 'Pass base64 text or an array of numbers.';
  return value instanceof Error ? 'Pass .message.' : 'Pass a plain object of its fields.';
}
