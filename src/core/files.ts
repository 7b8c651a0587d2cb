import { readFileSync } from 'node:fs';
import { codeOf, messageOf } from './errors.js';

/** Something that the user gave cannot be used. The message names it, and says why. */
export class InputError extends Error {}

/** UTF-8 text, without its byte-order mark. `name` is what an error calls the source. */
export function decodeText(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(`${name} is not UTF-8 text. Save it as UTF-8.`);
  }
}

export function readText(file: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    const causes: Record<string, string> = { ENOENT: 'there is no such file', EISDIR: 'it is a folder' };
    throw new InputError(`Cannot read ${file}: ${causes[String(codeOf(error))] ?? messageOf(error)}.`);
  }
  return decodeText(bytes, file);
}
