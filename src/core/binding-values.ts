import type { ImageContent } from './content.js';

/** An image in a tool's or a binding's result. The program receives it as an `Image`. */
export class ToolImage implements ImageContent {
  readonly type = 'image';
  readonly mimeType: string;
  readonly data: string;

  /** `data` is the file's bytes, or their base64. */
  constructor({ mimeType, data }: { mimeType: string; data: string | Uint8Array }) {
    this.mimeType = mimeType;
    this.data = typeof data === 'string' ? data : Buffer.from(data).toString('base64');
  }
}

export function isToolImage(value: unknown): value is ToolImage {
  return value instanceof ToolImage;
}

/** Rejects a call under another name than the one it was made by, as an alias must. */
export class BindingRejection extends Error {
  constructor(
    readonly memberName: string,
    message: string,
  ) {
    super(message);
  }
}
