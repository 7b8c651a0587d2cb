export type Keywords = Record<string, unknown>;

/** It goes by the few keys that a schema has: asking for each one that it lacks would take most of a render. */
export function hasAny(schema: Keywords, keywords: ReadonlySet<string>): boolean {
  for (const key in schema) if (keywords.has(key)) return true;
  return false;
}
