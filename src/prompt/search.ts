import type MiniSearch from 'minisearch';
import { quote, textLines } from '../../renderers/kit/comments.js';
import { isRecord } from '../core/json/value.js';
import { lazyRequire } from '../core/package.js';
import { sliceText } from '../core/text.js';
import type { ToolSchema } from '../schema/catalog.js';

/** A tool's name, and the start of its description's first sentence. */
export function indexLine({ name, description = '' }: ToolSchema, maxChars: number): string {
  const [first = '', second = ''] = textLines(description);
  // Some servers put the same banner on the first line of every description.
  const sentence = (first.length < 12 ? `${first} ${second}` : first).trim().replace(/\.(?:\s.*)?$/, '');
  const summary =
    sentence.length <= maxChars ? sentence : `${sliceText(sentence, 0, maxChars + 1).replace(/\s+\S*$/, '')}…`;
  return `${/^[\w.-]+$/.test(name) ? name : quote(name)}${summary && `: ${summary}`}`;
}

export function searchIndex(schemas: readonly ToolSchema[]): MiniSearch {
  const Index = lazyRequire('minisearch') as typeof MiniSearch;
  const index = new Index({
    fields: ['id', 'description', 'fields'],
    tokenize: (text) => text.split(/[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u),
    processTerm: (term) => term.toLowerCase().replace(/(?<=..[^s])s$/, ''),
    searchOptions: {
      boost: { id: 4 },
      prefix: (term) => term.length > 2,
      fuzzy: (term) => (term.length > 4 ? 0.2 : 0),
    },
  });
  const fieldsOf = (schema: unknown): string =>
    isRecord(schema) && isRecord(schema.properties) ? Object.keys(schema.properties).join(' ') : '';
  index.addAll(
    schemas.map(({ name, description, inputSchema }) => ({ id: name, description, fields: fieldsOf(inputSchema) })),
  );
  return index;
}
