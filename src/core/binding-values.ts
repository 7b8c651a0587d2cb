import type { ImageContent } from './content.js';
import type { JsonValue } from './json/value.js';

// A tools module may import another copy of polyptc than the command that loads it.
const IS_IMAGE = Symbol.for('polyptc.image');

/** An image in a tool's or a binding's result. The program receives it as an `Image`. */
export class ToolImage implements ImageContent {
  static {
    Object.defineProperty(ToolImage.prototype, IS_IMAGE, { value: true });
  }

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
  return typeof value === 'object' && value !== null && IS_IMAGE in value;
}

/** Rejects a call with details that the program can read, and under another name than the one it was made by, as an alias must. */
export class BindingRejection extends Error {
  /** The `code` of the error that the program catches. */
  readonly code: string | undefined;
  /** The `data` of that error. It is left out if it is not lossless JSON, or is too large for a message. */
  readonly data: JsonValue | undefined;

  constructor(
    readonly memberName: string,
    message: string,
    details: { code?: string; data?: JsonValue } = {},
  ) {
    super(message);
    this.code = details.code;
    this.data = details.data;
  }
}
