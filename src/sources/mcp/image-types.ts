import { isRecord } from '../../core/json/value.js';
import { imageSchema } from '../../tools/define.js';

const IMAGE = imageSchema().meta();

/** An output schema that declares an `Image` wherever the server's declares an MCP image, since a program gets one there. */
export function declareImages(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(declareImages);
  if (!isRecord(schema)) return schema;
  const { type, data, mimeType } = isRecord(schema.properties) ? schema.properties : ({} as Record<string, unknown>);
  const kinds = isRecord(type) && data && mimeType ? [type.enum ?? type.const].flat() : [];
  if (kinds.includes('image')) return kinds.length === 1 ? IMAGE : { anyOf: [IMAGE, schema] };
  return Object.fromEntries(Object.entries(schema).map(([key, child]) => [key, declareImages(child)]));
}
