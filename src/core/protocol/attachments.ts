/** What one run may send in `attach` frames: its files and its distinct images together. */
export interface AttachmentLimits {
  count: number;
  eachBytes: number;
  totalBytes: number;
}

/** An `attach` frame's payload is this JSON, a NUL and the bytes. Without a name, they are an image that a mark will show. */
export interface AttachMessage {
  name?: string;
  mimeType?: string;
}

/** The room that a frame leaves for an `AttachMessage`, whose texts a worker cuts to `MAX_NAME_CHARS`. */
export const ATTACH_MESSAGE_BYTES = 4096;
export const MAX_NAME_CHARS = 300;
