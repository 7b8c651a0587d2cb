// How arguments and results cross: with their attachments, or with one refusal that names every kind of fault.
import { types } from 'node:util';
import { checkJson, TooLargeError, tooLarge } from '../../src/core/json/check.js';
import { decodeJson, encodeJson } from '../../src/core/json/codec.js';
import { type Attachment, packChecked, unpackWith } from '../../src/core/json/pack.js';
import { formatPath, isPlainObject, type JsonPath, MAX_DEPTH, NotJsonError } from '../../src/core/json/value.js';
import type { Frame, Payload } from '../../src/core/protocol/frames.js';
import type { RunMessage } from '../../src/core/protocol/messages.js';
import { Image, isBytes, readSource } from './image.js';
import type { Realm } from './realm/realm.js';

const { parse } = JSON;
const MOST_FAULTS = 12;

const isAttachment = (value: unknown): boolean => value instanceof Image || isBytes(value);

export function readReply({ payload, target }: Frame, realm?: Realm): unknown {
  // The host says whether there are numbers that JSON.parse would round.
  return unpackWith(
    payload,
    ({ data, image }) => {
      realm?.spend();
      return image ? new Image(data, image) : Buffer.from(data);
    },
    realm ? (text) => realm.decode(text, target !== 0) : target ? decodeJson : parse,
  );
}

export function packArgument(value: unknown, { lenient, maxMessageBytes: maxBytes }: RunMessage): Payload {
  if (!lenient) return encodeJson(value, { maxBytes });
  try {
    const packed = packChecked(value, checkJson(value, { maxBytes, isAttachment }), toAttachment, maxBytes);
    if (typeof packed === 'string' || packed.reduce((sum, { length }) => sum + length, 0) <= maxBytes) return packed;
    throw tooLarge(maxBytes);
  } catch (error) {
    throw error instanceof TooLargeError ? error : (listFaults(value, maxBytes) ?? error);
  }
}

function toAttachment(value: object): Attachment {
  return {
    data: readSource(value, 'A call'),
    image: value instanceof Image ? { mimeType: value.mimeType } : undefined,
  };
}

/** Nothing if `jsonable` has no part in the cure. */
function listFaults(value: unknown, maxBytes: number): Error | undefined {
  const faults = new Map<string, JsonPath>();
  let rest = '';
  try {
    checkJson(mend(value, [], faults, { steps: maxBytes }), { maxBytes, isAttachment });
  } catch (error) {
    if (!(error instanceof NotJsonError)) return undefined;
    rest = ` That still leaves this: ${error.message}`;
  }
  if (faults.size === 0) return undefined;
  const list = [...faults].slice(0, MOST_FAULTS).map(([kind, path]) => `${formatPath(path)} is ${kind}`);
  return new NotJsonError(
    `${list.join(', ')}, which JSON cannot hold. One line mends them all: wrap the argument, as in \`jsonable({ ... })\`.` +
      ` It needs no import, and gives ISO text for a Date, an object for a Map, an array for a Set and null for NaN.${rest}`,
  );
}

/** A copy of a value that a tool can be given. */
export function jsonable(value: unknown): unknown {
  return mend(value, [], new Map(), { steps: Infinity });
}

function mend(value: unknown, path: JsonPath, faults: Map<string, JsonPath>, budget: { steps: number }): unknown {
  if (path.length > MAX_DEPTH || budget.steps-- < 0)
    throw new RangeError('The value contains itself, or is nested too deeply.');
  const note = (kind: string): unknown => faults.has(kind) || faults.set(kind, path);
  const inside = (child: unknown, step: string | number): unknown => mend(child, [...path, step], faults, budget);
  if (value === undefined || (typeof value === 'number' && !Number.isFinite(value))) {
    note(String(value));
    return null;
  }
  if (typeof value !== 'object' || value === null || isAttachment(value) || types.isPromise(value)) return value;
  const { toJSON } = value as { toJSON?: unknown };
  const isPlain = typeof toJSON !== 'function' && (Array.isArray(value) || isPlainObject(value));
  const name = value.constructor?.name || 'instance';
  if (!isPlain) note(`${/^[aeio]/i.test(name) ? 'an' : 'a'} ${name}`);
  const plain = isPlain ? value : typeof toJSON === 'function' ? toJSON.call(value) : toPlain(value);
  if (typeof plain !== 'object' || plain === null) return plain ?? null;
  if (Array.isArray(plain)) return Array.from(plain, inside);
  const entries = Object.entries(plain).filter(
    ([key, child]) => child !== undefined && key !== (isPlain ? undefined : 'toJSON'),
  );
  return Object.fromEntries(entries.map(([key, child]) => [key, inside(child, key)]));
}

function toPlain(value: object): unknown {
  if (types.isMap(value)) {
    const keyOf = (key: unknown): string =>
      typeof key === 'object' ? encodeJson(jsonable(key)).replace(/^"(.*)"$/s, '$1') : String(key);
    const plain = Object.fromEntries(Array.from(value, ([key, child]) => [keyOf(key), child]));
    if (Object.keys(plain).length < value.size)
      throw new TypeError('Two keys of a Map would be the same string. Rename one.');
    return plain;
  }
  if (types.isRegExp(value)) return value.source;
  if (types.isBoxedPrimitive(value)) return value.valueOf();
  if (value instanceof Error) return value.message;
  return Symbol.iterator in value ? [...(value as Iterable<unknown>)] : { ...value };
}
