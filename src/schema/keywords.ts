export type Keywords = Record<string, unknown>;

/** These mark the schemas of a `ToolImage`, of a `Uint8Array` and of a `Date`, which JSON Schema has no types for. */
export const IMAGE_KEYWORD = 'x-polyptc-image';
export const BYTES_KEYWORD = 'x-polyptc-bytes';
export const DATE_KEYWORD = 'x-polyptc-date';
/** Marks a value in which a null means "clear this", and so is never taken for a field that was left out. */
export const PATCH_KEYWORD = 'x-polyptc-patch';

/** It goes by the few keys that a schema has: asking for each one that it lacks would take most of a render. */
export function hasAny(schema: Keywords, keywords: ReadonlySet<string>): boolean {
  for (const key in schema) if (keywords.has(key)) return true;
  return false;
}
