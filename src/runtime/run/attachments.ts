import { isToolImage, ToolImage } from '../../core/binding-values.js';
import type { ImageContent } from '../../core/content.js';
import { messageOf } from '../../core/errors.js';
import { imageType, readImageFormat } from '../../core/image-format.js';
import { checkJson } from '../../core/json/check.js';
import { decodeJson } from '../../core/json/codec.js';
import { type Attachment, isAttachment, packChecked, toAttachment, unpackWith } from '../../core/json/pack.js';
import { formatPath, type JsonPath, NotJsonError } from '../../core/json/value.js';
import { WrittenJson } from '../../core/json/written.js';
import { lazyRequire } from '../../core/package.js';
import { ATTACH_MESSAGE_BYTES, type AttachMessage, type AttachmentLimits } from '../../core/protocol/attachments.js';
import { type Frame, Kind, packFrame } from '../../core/protocol/frames.js';
import type { AttachedFile } from '../../core/runtime.js';

// The channel takes a frame of this size, however low the limit on messages is set.
const MIN_EACH_BYTES = 2 ** 20;

export function attachmentLimits(maxMessageBytes: number): AttachmentLimits {
  return {
    count: 256,
    eachBytes: Math.max(maxMessageBytes, MIN_EACH_BYTES) - ATTACH_MESSAGE_BYTES,
    totalBytes: Math.max(256 * 2 ** 20, maxMessageBytes),
  };
}

/** The images and files that one run has sent. A worker sends an image once, however often it is shown. */
export class Attachments {
  readonly files: AttachedFile[] = [];
  readonly images = new Map<number, ImageContent>();
  #count = 0;
  #bytes = 0;

  constructor(readonly limits: AttachmentLimits) {}

  /** Throws if the frame is malformed or past a limit, which its worker would have told the program. */
  receive({ id, payload }: Frame, admitsFile: () => boolean): void {
    const end = payload.subarray(0, ATTACH_MESSAGE_BYTES).indexOf(0);
    const { name, mimeType }: AttachMessage = JSON.parse(payload.toString('utf8', 0, Math.max(end, 0)));
    const data = payload.subarray(end + 1);
    this.#bytes += data.length;
    if (++this.#count > this.limits.count || this.#bytes > this.limits.totalBytes) {
      throw new Error('it sent more images and files than a run may');
    }
    if (name === undefined)
      this.images.set(id, { type: 'image', mimeType: typeOf(data, mimeType), data: data.toString('base64') });
    else if (admitsFile()) this.files.push({ name: String(name), data: new Uint8Array(data) });
  }
}

/** A worker's word for a type counts only where the bytes do not tell. */
function typeOf(data: Uint8Array, claimed: unknown): string {
  const isPlausible = typeof claimed === 'string' && /^image\/(?!(png|jpeg|gif|webp)$)[\w.+-]{1,50}$/.test(claimed);
  return imageType(data, isPlausible ? claimed : undefined);
}

/** The argument of a call. Only a lenient run's may hold attachments. */
export function readArgument(payload: Buffer, lenient: boolean): unknown {
  if (!lenient) return decodeJson(payload.toString());
  return unpackWith(payload, ({ data, image }) =>
    image ? new ToolImage({ mimeType: typeOf(data, image.mimeType), data }) : new Uint8Array(data),
  );
}

/** The frame that answers call `id`. Throws NotJsonError if the value cannot cross. */
export function resultFrame(id: number, value: unknown, maxBytes: number, lenient: boolean): Buffer {
  if (value instanceof WrittenJson) return packFrame(Kind.result, id, Number(value.hasBigNumbers), value.text);
  const findings = checkJson(value, { maxBytes, isAttachment: lenient ? isAttachment : isToolImage });
  const packed = packChecked(
    value,
    findings,
    (attached, at) => measured(toAttachment(attached), at, lenient),
    maxBytes,
  );
  return packFrame(Kind.result, id, Number(findings.hasBigNumbers), packed);
}

function measured({ data, image }: Attachment, at: JsonPath, lenient: boolean): Attachment {
  if (image === undefined) return { data };
  const format = readImageFormat(data);
  if (format) return { data, image: format };
  const mimeType = imageType(data, image.mimeType);
  try {
    const { width, height } = (lazyRequire('image-size') as typeof import('image-size')).imageSize(data);
    return { data, image: { mimeType, width, height } };
  } catch (error) {
    // The tool has had its effect, and the bytes may still be of use as a file.
    if (lenient) return { data, image: { mimeType } };
    throw new NotJsonError(`${formatPath(at)} is an image that cannot be read: ${messageOf(error)}`);
  }
}
