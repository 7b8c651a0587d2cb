export interface ImageFormat {
  mimeType: string;
  width: number;
  height: number;
}

/**
 * Reads the header of a PNG, JPEG, GIF or WebP file, which are the formats that providers take. These bytes may
 * come from a program, so the host gives them to no parser of other formats. python-worker/image_format.py is the same.
 */
export function readImageFormat(data: Uint8Array): ImageFormat | undefined {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  try {
    const [type, width, height] = readHeader(bytes) ?? [];
    return width && height ? { mimeType: `image/${type}`, width, height } : undefined;
  } catch {
    return undefined; // It ends inside its header.
  }
}

function readHeader(bytes: Buffer): [type: string, width: number, height: number] | undefined {
  const head = bytes.toString('latin1', 0, 16);
  if (head.startsWith('\x89PNG\r\n\x1a\n')) return ['png', bytes.readUInt32BE(16), bytes.readUInt32BE(20)];
  if (/^GIF8[79]a/.test(head)) return ['gif', bytes.readUInt16LE(6), bytes.readUInt16LE(8)];
  if (head.startsWith('\xff\xd8\xff')) return readJpeg(bytes);
  if (!head.startsWith('RIFF')) return undefined;
  if (head.endsWith('WEBPVP8 ')) return ['webp', bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff];
  if (head.endsWith('WEBPVP8X')) return ['webp', bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
  if (!head.endsWith('WEBPVP8L')) return undefined;
  const bits = bytes.readUInt32LE(21);
  return ['webp', (bits & 0x3fff) + 1, ((bits >> 14) & 0x3fff) + 1];
}

function readJpeg(bytes: Buffer): [string, number, number] | undefined {
  for (let at = 2; bytes[at] === 0xff; ) {
    const marker = bytes.readUInt8(at + 1);
    const startsFrame = marker >> 4 === 0xc && marker !== 0xc4 && marker !== 0xc8 && marker !== 0xcc;
    if (startsFrame) return ['jpeg', bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)];
    at += marker === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  }
  return undefined;
}

/** The type of an image by its bytes, since providers refuse one whose label is wrong. */
export function imageType(data: Uint8Array, otherwise = 'application/octet-stream'): string {
  const isSvg = (): boolean => /^\s*<(.*<)?svg\b/s.test(new TextDecoder().decode(data.subarray(0, 1024)));
  return readImageFormat(data)?.mimeType ?? (isSvg() ? 'image/svg+xml' : otherwise);
}

export function imageExtension(mimeType: string): string {
  return mimeType === 'image/jpeg' ? 'jpg' : (/^image\/(?:x-)?([a-z\d]{1,10})\b/.exec(mimeType)?.[1] ?? 'bin');
}
