import { textLines } from '../../renderers/kit/comments.js';
import { compareText, sliceText } from '../core/text.js';
import type { ToolSchema } from '../schema/catalog.js';
import type { PromptOptions } from './options.js';
import { bare, overview } from './overview.js';

const INDEX_SUMMARY_CHARS = 48;
/** With the instructions around it, this keeps a prompt under 2,000 tokens. */
const OVERVIEW_BYTES = 2600;
const OVERVIEW =
  'There are too many tools to list. These are their sources and groups, with counts. `sdk.search("source/group")` lists the tools of one.';

/** A line for each tool, or where that is too long, an overview. `isIndex` says which. */
export function listing(schemas: readonly ToolSchema[], options: PromptOptions): { text: string; isIndex: boolean } {
  const sorted = schemas.toSorted((a, b) => compareText(a.name, b.name));
  const index = sorted.map((schema) => indexLine(schema, INDEX_SUMMARY_CHARS)).join('\n');
  // An index spares no look-up, so it is worth less of the prompt than declarations are.
  const isIndex = options.sdk !== 'auto' || index.length <= Math.max(options.maxSdkChars / 2, OVERVIEW_BYTES);
  return {
    isIndex,
    text: isIndex ? fenced(index, 'text') : `${OVERVIEW}\n${fenced(overview(sorted, OVERVIEW_BYTES), 'text')}`,
  };
}

/** The fence is longer than any run of backticks inside, so no description can close it. */
export function fenced(text: string, language: string): string {
  const longest = (text.match(/```+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** A tool's name, and the start of its description's first sentence. */
export function indexLine({ name, description = '' }: ToolSchema, maxChars: number): string {
  const [first = '', second = ''] = textLines(description);
  // Some servers put the same banner on the first line of every description.
  const sentence = (first.length < 12 ? `${first} ${second}` : first).trim().replace(/\.(?:\s.*)?$/, '');
  const summary =
    sentence.length <= maxChars ? sentence : `${sliceText(sentence, 0, maxChars + 1).replace(/\s+\S*$/, '')}…`;
  return `${bare(name)}${summary && `: ${summary}`}`;
}
