import { createHash } from 'node:crypto';
import { isArrayBuffer, isUint8Array } from 'node:util/types';
import { isToolImage } from '../../core/binding-values.js';
import { checkJson, TooLargeError } from '../../core/json/check.js';
import { isAttachment } from '../../core/json/pack.js';
import { isPlainObject, MAX_DEPTH, mapLeaves } from '../../core/json/value.js';

export interface Snapshot {
  value: unknown;
  minBytes: number;
  hasAttachments: boolean;
  /** Whether some part was replaced with what its `toJSON` gave. */
  isConverted: boolean;
}

/** A copy, because a later call may change the object that this one returned. Throws if it cannot cross. */
export function snapshot(returned: unknown): Snapshot {
  try {
    return copyOf(returned ?? null, false);
  } catch (error) {
    if (error instanceof TooLargeError) throw error;
    return copyOf(convert(returned, '', new Set()) ?? null, true);
  }
}

function copyOf(value: unknown, isConverted: boolean): Snapshot {
  const { minBytes, attachments } = checkJson(value, { isAttachment });
  const hasAttachments = attachments.length > 0;
  const copy = mapLeaves(
    value,
    hasAttachments ? (leaf) => (isUint8Array(leaf) ? new Uint8Array(leaf) : leaf) : (leaf) => leaf,
  );
  return { value: copy, minBytes, hasAttachments, isConverted };
}

/** Applies `toJSON` as `JSON.stringify` does. Whatever is still at fault is left for `checkJson` to word. */
function convert(given: unknown, key: string, ancestors: Set<unknown>): unknown {
  if (typeof given !== 'object' || given === null || isAttachment(given)) return given;
  if (isArrayBuffer(given)) return new Uint8Array(given);
  if (ancestors.has(given) || ancestors.size > MAX_DEPTH)
    throw new TypeError('$ contains itself, or is nested too deeply.');
  const { toJSON } = given as { toJSON?: unknown };
  const value = typeof toJSON === 'function' ? toJSON.call(given, key) : given;
  ancestors.add(given);
  let converted = value;
  if (Array.isArray(value)) converted = Array.from(value, (item, index) => convert(item, String(index), ancestors));
  else if (isPlainObject(value) || (value === given && typeof toJSON === 'function')) {
    converted = convertFields(value, ancestors);
  } else if (value !== given) converted = convert(value, key, ancestors);
  ancestors.delete(given);
  return converted;
}

function convertFields(object: object, ancestors: Set<unknown>): object {
  let fields: Record<string, unknown>;
  try {
    fields = { ...object };
  } catch {
    return object; // A getter threw.
  }
  if (typeof fields.toJSON === 'function') delete fields.toJSON;
  for (const key of Object.keys(fields)) fields[key] = convert(fields[key], key, ancestors);
  return fields;
}

/** JSON for logs, events and comparisons. The digest tells one attachment from another. */
export function withoutAttachments(value: unknown): unknown {
  return mapLeaves(value, (leaf) => {
    if (!isAttachment(leaf)) return leaf;
    const digest = createHash('sha256')
      .update(isToolImage(leaf) ? leaf.data : leaf)
      .digest('hex');
    return `[${isToolImage(leaf) ? 'image' : `${leaf.length} bytes`} #${digest.slice(0, 32)}]`;
  });
}
