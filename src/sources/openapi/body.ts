import { randomUUID } from 'node:crypto';
import { imageType } from '../../core/image-format.js';
import { encodeJson } from '../../core/json/codec.js';
import { isRecord } from '../../core/json/value.js';
import type { Keywords } from '../../schema/keywords.js';
import type { ApiDocument } from './document.js';
import { type Body, styleOf } from './inputs.js';
import { isBinary, kindOf } from './media.js';
import { toText, writeInline, writePairs } from './styles.js';

export interface Payload {
  type: string;
  data: Uint8Array;
}

export function writeBody(document: ApiDocument, body: Body, value: unknown): Payload {
  const { kind, type } = body;
  if (kind === 'json') return { type, data: Buffer.from(encodeJson(value)) };
  if (kind === 'text' || kind === 'bytes') {
    const data = toBytes(value, 'body');
    return { type: exactType(type, data), data };
  }
  if (!isRecord(value)) throw new Error('body must be an object, with the fields of the form.');
  const fields = Object.entries(value).filter(([, field]) => field !== undefined && (field !== null || body.isPatch));
  const writeAll = <T>(write: (name: string, field: unknown, encoding: Keywords) => T[]): T[] =>
    fields.flatMap(([name, field]) => {
      const written = write(name, field, Object.hasOwn(body.encoding, name) ? Object(body.encoding[name]) : {});
      if (written.length > 0 || !body.isPatch) return written;
      throw new Error(`body.${name} is empty, which a form cannot say, so it would stay as it is. Nothing was sent.`);
    });
  if (kind === 'form') return { type, data: Buffer.from(writeAll(pairsOf).join('&')) };
  const files = fileFields(document, body.schema);
  return multipart(writeAll((name, field, encoding) => partsOf(name, field, encoding, files.has(name))));
}

function pairsOf(name: string, field: unknown, encoding: Keywords): string[] {
  // With no style of its own, an object is one field of JSON.
  const hasStyle = encoding.style !== undefined || encoding.explode !== undefined;
  const isJson = !hasStyle && (isRecord(field) || kindOf(String(encoding.contentType)) === 'json');
  return writePairs(name, field, { ...styleOf(encoding, 'form'), isJson });
}

function toBytes(value: unknown, name: string): Uint8Array {
  if (value instanceof Uint8Array) return value;
  if (typeof value === 'string') return Buffer.from(value);
  throw new Error(`${name} must be bytes or text.`);
}

/** A document may give a range of types, or several. */
function exactType(declared: unknown, data: Uint8Array): string {
  if (typeof declared === 'string' && !/[*,]/.test(declared)) return declared;
  return declared === 'text/*' ? 'text/plain' : imageType(data);
}

function fileFields(document: ApiDocument, root: unknown): Set<string> {
  const branchesOf = (start: unknown, keys: string[]): Keywords[] => {
    const found = new Set([document.follow(start)]);
    for (const schema of found)
      for (const part of keys.flatMap((key) => Object(schema)[key] ?? [])) found.add(document.follow(part));
    return [...found].filter(isRecord);
  };
  const choices = ['allOf', 'anyOf', 'oneOf'];
  const fields = branchesOf(root, choices).flatMap(({ properties }) => Object.entries(Object(properties)));
  return new Set(
    fields.flatMap(([name, field]) => (branchesOf(field, [...choices, 'items']).some(isBinary) ? name : [])),
  );
}

interface Part {
  name: string;
  filename?: string;
  type?: string;
  data: Uint8Array;
}

function partsOf(name: string, field: unknown, encoding: Keywords, isFile: boolean): Part[] {
  const { contentType, explode } = encoding;
  if (!isFile && kindOf(String(contentType)) === 'json' && typeof field !== 'string')
    return [{ name, type: String(contentType), data: Buffer.from(encodeJson(field)) }];
  if (!isFile && explode === false)
    return [{ name, data: Buffer.from(writeInline(name, field, styleOf(encoding, 'form'), String)) }];
  return [field].flat().map((item): Part => {
    if (item === null) return { name, data: new Uint8Array() };
    if (!isFile) {
      const type = typeof item === 'object' ? 'application/json' : undefined;
      return { name, type: typeof contentType === 'string' ? contentType : type, data: Buffer.from(toText(item)) };
    }
    const file: Keywords = isRecord(item) && !(item instanceof Uint8Array) ? item : { data: item };
    const data = toBytes(file.data, `body.${name}`);
    return { name, filename: String(file.name ?? name), type: exactType(file.mimeType ?? contentType, data), data };
  });
}

/** `FormData` does not serve: it rewrites a text's line ends, and can type a part only by making it a file. */
function multipart(parts: readonly Part[]): Payload {
  const boundary = randomUUID();
  const quote = (text: string): string => `"${text.replace(/["\\\p{Cc}]/gu, encodeURIComponent)}"`;
  const chunks = parts.flatMap(({ name, filename, type, data }) => {
    if (/[^ -~]/.test(type ?? '')) throw new Error(`The mimeType of body.${name} is not a media type.`);
    const file = filename === undefined ? '' : `; filename=${quote(filename)}`;
    const head = `Content-Disposition: form-data; name=${quote(name)}${file}${type ? `\r\nContent-Type: ${type}` : ''}`;
    return [Buffer.from(`--${boundary}\r\n${head}\r\n\r\n`), data, Buffer.from('\r\n')];
  });
  const data = Buffer.concat([...chunks, Buffer.from(`--${boundary}--\r\n`)]);
  return { type: `multipart/form-data; boundary=${boundary}`, data };
}
