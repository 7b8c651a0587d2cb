import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ImageContent } from '../../core/content.js';
import { lazyRequire } from '../../core/package.js';
import type { ImageFacts } from '../../core/protocol/messages.js';

const MIME_TYPES: Record<string, string> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
};

/** One worker's images. They are files in its folder, and go when that does. */
export class ImageStore {
  readonly #files: { path: string; mimeType: string }[] = [];

  constructor(private readonly folder: string) {}

  add({ mimeType, data }: ImageContent): Omit<ImageFacts, 'at'> {
    const { imageSize } = lazyRequire('image-size') as typeof import('image-size');
    const bytes = Buffer.from(data, 'base64');
    const { width, height, type } = imageSize(bytes);
    const id = this.#files.length;
    const path = join(this.folder, `image-${id}.${type}`);
    writeFileSync(path, bytes, { flag: 'wx' });
    // Providers refuse an image whose label is wrong.
    this.#files.push({ path, mimeType: MIME_TYPES[type ?? ''] ?? mimeType });
    return { id, path, width, height };
  }

  /** Throws if there is no such image. */
  read(id: number): ImageContent {
    const file = this.#files[id];
    if (file === undefined) throw new Error(`image ${id} does not exist`);
    return { type: 'image', mimeType: file.mimeType, data: readFileSync(file.path, 'base64') };
  }
}
