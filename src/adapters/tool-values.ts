import { isRecord } from '../core/json/value.js';
import { ToolImage } from '../index.js';

/** A list of content blocks as a program would have it: text as text, an image as an `Image`. Other values stay. */
export function fromBlocks(value: unknown): unknown {
  const parts = [value].flat().map(fromBlock);
  if (parts.length === 0 || parts.includes(undefined)) return value;
  return parts.length === 1 ? parts[0] : parts;
}

/** A record of a tool's own may have a `type` too, so a block has no keys but these. */
const BLOCK_KEYS = new Set('type text data image image_url mimeType mime_type mediaType source_type detail'.split(' '));

function fromBlock(block: unknown): string | ToolImage | undefined {
  if (!isRecord(block) || !Object.keys(block).every((key) => BLOCK_KEYS.has(key))) return undefined;
  if (block.type === 'text') return typeof block.text === 'string' ? block.text : undefined;
  if (block.type !== 'image' && block.type !== 'image_url') return undefined;
  const source = block.image ?? block.image_url ?? block;
  const { url = source, data, mediaType, mime_type = mediaType, mimeType = mime_type } = Object(source);
  const [, type = mimeType, content = data] = /^data:([^;,]+);base64,(.*)$/s.exec(String(url)) ?? [];
  return type && content ? new ToolImage({ mimeType: type, data: content }) : undefined;
}
