import { quote } from '../../renderers/kit/comments.js';
import { compareText } from '../core/text.js';
import type { ToolSchema } from '../schema/catalog.js';

/** What the sources of these tools say of them, once for each source. Every line is quoted, so none is a heading of ours. */
export function originNotes(schemas: readonly ToolSchema[]): string[] {
  const notes = new Map(schemas.flatMap(({ origin }) => (origin?.notes ? [[origin.name, origin.notes]] : [])));
  return [...notes]
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, text]) => `About the tools of ${quote(name)}:\n${text.replace(/\r\n?/g, '\n').replace(/^/gm, '> ')}`);
}
