// A packed value is JSON with attachments. Without any, it is the JSON text. With some, it is three
// parts that each follow a NUL, which JSON text never holds: a table of the attachments, the JSON with
// `null` in their places, and their bytes. python-worker/attachments.py reads and writes the same.
import { isUint8Array } from 'node:util/types';
import { isToolImage, ToolImage } from '../binding-values.js';
import { checkJson, type Findings, tooLarge } from './check.js';
import { decodeJson, writeChecked } from './codec.js';
import { type JsonPath, mapLeaves } from './value.js';
import { needsVerbatim, verbatimOf, withVerbatim } from './verbatim.js';
import { WrittenJson } from './written.js';

export interface ImageFacts {
  mimeType: string;
  width?: number;
  height?: number;
}

/** Bytes that travel beside JSON. */
export interface Attachment {
  data: Uint8Array;
  /** Set if they are an image. */
  image?: ImageFacts;
}

type Entry = { at: JsonPath; size: number; image?: ImageFacts };

const { parse, stringify } = JSON;
// A page of screenshots may well be larger than any other message, so images have a limit of their own.
const MAX_IMAGE_BYTES = 256 * 2 ** 20;

export function isAttachment(value: unknown): value is Uint8Array | ToolImage {
  return isUint8Array(value) || isToolImage(value);
}

export function toAttachment(value: object): Attachment {
  if (!isToolImage(value)) return { data: value as Uint8Array };
  return { data: Buffer.from(value.data, 'base64'), image: { mimeType: value.mimeType } };
}

/** Lossless JSON with any `Uint8Array`s and `ToolImage`s inside, or `undefined`, as bytes. Throws NotJsonError otherwise. */
export function packValue(value: unknown): Uint8Array {
  if (value === undefined) return new Uint8Array();
  if (value instanceof WrittenJson) return Buffer.from(value.text);
  const packed = packChecked(value, checkJson(value, { isAttachment }), toAttachment);
  return typeof packed === 'string' ? Buffer.from(packed) : Buffer.concat(packed);
}

export function unpackValue(bytes: Uint8Array): unknown {
  if (bytes.length === 0) return undefined;
  let text = '';
  const value = unpackWith(
    Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
    ({ data, image }) => (image ? new ToolImage({ mimeType: String(image.mimeType), data }) : new Uint8Array(data)),
    (json) => {
      text = json;
      return decodeJson(json);
    },
  );
  return withVerbatim(value, typeof value === 'object' && value !== null && needsVerbatim(text) ? text : undefined);
}

/** Packs a value that `checkJson` has passed, as text or as chunks that are yet to be joined. */
export function packChecked(
  value: unknown,
  findings: Findings,
  read: (attached: object, at: JsonPath) => Attachment,
  maxBytes = Infinity,
): string | Uint8Array[] {
  const verbatim = verbatimOf(value, maxBytes);
  if (findings.attachments.length === 0) return verbatim ?? writeChecked(value, findings, maxBytes);
  // JSON.stringify would call a Buffer's toJSON, which lists every byte.
  const bare = mapLeaves(value, (leaf) => (typeof leaf === 'object' ? null : leaf));
  const text = verbatim ?? writeChecked(bare, { ...findings, attachments: [] }, maxBytes);
  const room = { bytes: maxBytes - Buffer.byteLength(text), images: Math.max(maxBytes, MAX_IMAGE_BYTES) };
  const table: Entry[] = [];
  const chunks = findings.attachments.map(({ at, value: attached }) => {
    const { data, image } = read(attached, at);
    room[image ? 'images' : 'bytes'] -= data.length;
    if (room.bytes < 0 || room.images < 0) throw tooLarge(image ? Math.max(maxBytes, MAX_IMAGE_BYTES) : maxBytes);
    table.push({ at, size: data.length, image });
    return data;
  });
  return [Buffer.from(`\0${stringify(table)}\0${text}\0`), ...chunks];
}

export function hasAttachments(packed: Uint8Array): boolean {
  return packed[0] === 0;
}

/** `revive` gets a view of `packed`. Throws if that is malformed, since a worker may have made it. */
export function unpackWith(
  packed: Buffer,
  revive: (attachment: Attachment) => unknown,
  decode: (text: string) => unknown = decodeJson,
): unknown {
  if (!hasAttachments(packed)) return decode(packed.toString());
  const tableEnd = packed.indexOf(0, 1);
  const textEnd = packed.indexOf(0, tableEnd + 1);
  if (tableEnd < 0 || textEnd < 0) throw new SyntaxError('a value with attachments is cut short');
  const root = { value: decode(packed.toString('utf8', tableEnd + 1, textEnd)) };
  let offset = textEnd + 1;
  for (const { at, size, image } of parse(packed.toString('utf8', 1, tableEnd)) as Entry[]) {
    const data = packed.subarray(offset, offset + size);
    if (data.length !== size) throw new SyntaxError('an attachment is cut short');
    offset += size;
    place(root, ['value', ...at], revive({ data, image }));
  }
  return root.value;
}

function place(root: object, path: JsonPath, attached: unknown): void {
  let holder = root;
  for (const [index, step] of path.entries()) {
    const child = Object.hasOwn(holder, step) ? Reflect.get(holder, step) : undefined;
    if (index < path.length - 1 && typeof child === 'object' && child !== null) holder = child;
    else if (index === path.length - 1 && child === null) Object.defineProperty(holder, step, { value: attached });
    else throw new SyntaxError('an attachment has no place in its value');
  }
}
