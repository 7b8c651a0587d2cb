import { quote } from '../../renderers/kit/comments.js';
import { compareText, shorten } from '../core/text.js';
import type { ToolSchema } from '../schema/catalog.js';

type Listed = Pick<ToolSchema, 'name' | 'group' | 'origin'>;

/** The tools of one server or API. `prefix` is what all their names begin with. */
export interface Source<Tool> {
  name: string;
  prefix: string;
  tools: Tool[];
}

const MAX_LABEL_CHARS = 60;

export function bare(name: string): string {
  return /^[\w.-]+$/.test(name) ? name : quote(name);
}

export function sourcesOf<Tool extends Listed>(tools: readonly Tool[]): Source<Tool>[] {
  const sorted = tools.toSorted((a, b) => compareText(a.name, b.name));
  const sourceOf = ({ name, origin }: Listed): string => origin?.name ?? /^(.+?)__./.exec(name)?.[1] ?? 'tools';
  return groupBy(sorted, sourceOf).map(([name, own]) => ({ name, prefix: prefixOf(own), tools: own }));
}

/** A tool that names no group is in that of the first word of its own name. */
function groupsOf<Tool extends Listed>({ prefix, tools }: Source<Tool>): [string, Tool[]][] {
  return groupBy(
    tools,
    ({ name, group }) => group ?? /\p{Lu}*[\p{Ll}\p{Lo}]*/u.exec(name.slice(prefix.length))?.[0].toLowerCase() ?? '',
  );
}

/** Each source with its groups and their counts. Past `maxBytes` the smallest groups are left out, but never a source. */
export function overview(tools: readonly Listed[], maxBytes: number): string {
  const sources = sourcesOf(tools).map((source) => ({
    head: `${label(source.name)} (${source.tools.length})`,
    groups: groupsOf(source).sort(([, a], [, b]) => b.length - a.length),
  }));
  const write = (most: number): string =>
    sources
      .map(({ head, groups }) => {
        const shown = groups.slice(0, most).sort(([a], [b]) => compareText(a, b));
        const entries = shown.map(([name, own]) => `${label(name)} ${own.length}`);
        if (groups.length > most) entries.push(`${groups.length - most} more groups`);
        return most === 0 ? head : `${head}: ${entries.join(', ')}`;
      })
      .join('\n');
  return write(mostThatFits(maxBytes, (most) => Buffer.byteLength(write(most)) <= maxBytes));
}

/** The largest count below `limit` that fits, or else 0, by binary search. */
export function mostThatFits(limit: number, fits: (count: number) => boolean): number {
  let [most, tooMany] = [0, limit];
  while (tooMany - most > 1) {
    const middle = (most + tooMany) >> 1;
    if (fits(middle)) most = middle;
    else tooMany = middle;
  }
  return most;
}

/** The tools that `source/` or `source/group` stands for, as the overview writes them. */
export function toolsAt<Tool extends Listed>(tools: readonly Tool[], path: string): Tool[] {
  return sourcesOf(tools).flatMap((source) => {
    if (!path.startsWith(`${source.name}/`)) return [];
    const wanted = path.slice(source.name.length + 1);
    return wanted === '' ? source.tools : (groupsOf(source).find(([name]) => name === wanted)?.[1] ?? []);
  });
}

function label(name: string): string {
  return bare(shorten(name, MAX_LABEL_CHARS));
}

/** The names are sorted, so what the first shares with the last, all share. It ends where a word does. */
function prefixOf(tools: readonly Listed[]): string {
  const [first = '', last = ''] = [tools[0]?.name, tools.at(-1)?.name];
  let length = 0;
  while (length < first.length - 1 && first[length] === last[length]) length++;
  return /^[\w.-]*[_.-]/.exec(first.slice(0, length))?.[0] ?? '';
}

function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups].sort(([a], [b]) => compareText(a, b));
}
