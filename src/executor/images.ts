import type { Content, ImageContent } from '../core/content.js';
import { readImageFormat } from '../core/image-format.js';

// A provider refuses a request with an image past these, and every later request that still holds it.
const MAX_SIDE_PX = 8000;
const MAX_BASE64_CHARS = 5 * 2 ** 20;
const MAX_IMAGES = 20;

/** Content that providers take. Any other image becomes a note. `keep` saves it as a file, and gives the file's name. */
export function holdImages(content: readonly Content[], keep?: (image: ImageContent) => string): Content[] {
  const held: Content[] = [];
  const surplus: (string | undefined)[] = [];
  let shown = 0;
  const fate = (names: string): string =>
    keep ? `The user gets ${names}.` : 'Call the tool from a program, which can resize or attach what it gives.';
  for (const part of content) {
    if (part.type === 'text') held.push(part);
    else {
      const { mimeType, fault } = examine(part);
      if (fault)
        held.push({ type: 'text', text: `[An image was not shown: ${fault}. ${fate(`it as ${keep?.(part)}`)}]` });
      else if (++shown <= MAX_IMAGES) held.push({ ...part, mimeType });
      else surplus.push(keep?.(part));
    }
  }
  if (surplus.length === 0) return held;
  const text = `[${surplus.length} more image(s) were not shown: a result may hold ${MAX_IMAGES}. ${fate('them as files')}]`;
  return [...held, { type: 'text', text }];
}

function examine({ mimeType, data }: ImageContent): { mimeType: string; fault?: string } {
  if (data.length > MAX_BASE64_CHARS) return { mimeType, fault: 'as base64 it is over 5 MB' };
  // Only a JPEG may keep its size far from its start.
  const format =
    readImageFormat(Buffer.from(data.slice(0, 256), 'base64')) ?? readImageFormat(Buffer.from(data, 'base64'));
  if (format === undefined) return { mimeType, fault: 'it is not a PNG, JPEG, GIF or WebP file' };
  const { width, height } = format;
  const isLarge = Math.max(width, height) > MAX_SIDE_PX;
  return {
    mimeType: format.mimeType,
    fault: isLarge ? `it is ${width}x${height}, and a side may be ${MAX_SIDE_PX} px` : undefined,
  };
}
