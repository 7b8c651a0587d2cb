import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect, types } from 'node:util';
import { imageExtension, imageType, readImageFormat } from '../../src/core/image-format.js';
import type { ImageFacts } from '../../src/core/json/pack.js';

/** While it is set, each image that is formatted adds itself. */
export const formatting: { images?: Image[] } = {};

/** An image that `inspect` can show: a tool's, or one that a program makes from a path or from bytes. */
export class Image {
  readonly width: number;
  readonly height: number;
  readonly mimeType: string;
  readonly #data: Buffer;
  #path: string | undefined;

  constructor(source: unknown, facts?: ImageFacts) {
    this.#data = Buffer.from(readSource(source, 'Image'));
    const known = facts ?? readImageFormat(this.#data);
    this.width = known?.width ?? 0;
    this.height = known?.height ?? 0;
    this.mimeType = known?.mimeType ?? imageType(this.#data);
  }

  get data(): Uint8Array {
    return this.#data;
  }

  /** A copy in the scratch folder, which is made on first use. */
  get path(): string {
    if (this.#path === undefined) {
      const path = join(mkdtempSync(join(tmpdir(), 'image-')), `image.${imageExtension(this.mimeType)}`);
      writeFileSync(path, this.#data);
      this.#path = path;
    }
    return this.#path;
  }

  [inspect.custom](): string {
    formatting.images?.push(this);
    return `Image(${this.width}x${this.height})`;
  }
}

/** What programs know as `Image`. Python needs no `new`, so neither does this. */
export const CallableImage = new Proxy(Image, { apply: (_, __, [source]) => new Image(source) });

export function isBytes(value: unknown): value is Uint8Array | ArrayBuffer {
  return types.isUint8Array(value) || types.isArrayBuffer(value);
}

/** The bytes of a path, of an image, or of bytes. */
export function readSource(source: unknown, caller: string): Uint8Array {
  if (source instanceof Image) return source.data;
  if (isBytes(source)) return types.isUint8Array(source) ? source : new Uint8Array(source);
  const looksLikeText = typeof source === 'string' && (source.length > 1000 || source.includes('\n'));
  if (source instanceof URL || (typeof source === 'string' && !looksLikeText)) return readFileSync(source);
  const fix = looksLikeText ? ' A string is a path: for its contents, pass Buffer.from(text).' : '';
  throw new TypeError(`${caller} takes a path, a Uint8Array or an Image.${fix}`);
}
