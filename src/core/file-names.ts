import { extname } from 'node:path';

// File systems allow 255, and a number may have to be added.
const MAX_NAME_BYTES = 200;
const MAX_EXTENSION_CHARS = 16;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)/i;

/** One visible file's name on any system: no folder, no control character, and nothing that reads as an option. */
export function safeName(given: string): string {
  const last = given.split(/[\\/]/).findLast((step) => step !== '') ?? '';
  const cleaned = last.normalize().replace(/[<>:"|?*\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, '_');
  const [stem, extension] = split(cleaned.replace(/^[\s.~-]+/, ''));
  const room = new Uint8Array(MAX_NAME_BYTES - Buffer.byteLength(extension));
  const name = `${stem.slice(0, new TextEncoder().encodeInto(stem, room).read)}${extension}`.replace(/[\s.]+$/, '');
  return WINDOWS_DEVICE.test(name) ? `_${name}` : name || 'file';
}

/** `report.csv`, and then `report-2.csv`. */
export function numberedName(name: string, number: number): string {
  const [stem, extension] = split(name);
  return number === 1 ? name : `${stem}-${number}${extension}`;
}

/** Adds the name that it gives to `taken`, in lower case, since some file systems ignore case. */
export function uniqueName(name: string, taken: Set<string>): string {
  let unique = name;
  for (let number = 2; taken.has(unique.toLowerCase()); number++) unique = numberedName(name, number);
  taken.add(unique.toLowerCase());
  return unique;
}

function split(name: string): [stem: string, extension: string] {
  const extension = extname(name);
  return extension === '' || extension.length > MAX_EXTENSION_CHARS
    ? [name, '']
    : [name.slice(0, -extension.length), extension];
}
