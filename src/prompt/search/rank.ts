import { compareText } from '../../core/text.js';
import type { ToolSchema } from '../../schema/catalog.js';
import { bm25 } from './bm25.js';
import { fragmentsOf, stemsOf, wordsOf } from './terms.js';

/** A word has about five fragments, so with this weight they count as much together as its two stems do. */
const FRAGMENT_WEIGHT = 0.4;
/** Nearly every tool shares some fragment with a query. One that scores less than this share of the best is noise. */
const LEAST_SHARE = 0.1;
const MAX_PARAMETER_NODES = 500;

/** Indexes tools, and returns what gives the matches of a query, best first. */
export function toolRanker(schemas: readonly ToolSchema[]): (query: string) => ToolSchema[] {
  const tools = schemas.toSorted((a, b) => compareText(a.name, b.name));
  const field = (weight: number, textOf: (tool: ToolSchema) => string) => ({
    weight,
    words: tools.map((tool) => wordsOf(textOf(tool))),
  });
  const fields = [
    field(2, ({ name, group = '' }) => `${name} ${group}`),
    field(1, ({ description }) => description ?? ''),
    field(0.5, ({ inputSchema }) => parameterText(inputSchema)),
  ];
  const [byStems, byFragments] = [bm25(tools.length, fields, stemsOf), bm25(tools.length, fields, fragmentsOf)];
  const titles = tools.map(({ description = '' }) =>
    stemSet(
      wordsOf(
        description
          .trim()
          .split(/\n|\.\s/, 1)
          .join(),
      ),
    ),
  );
  return (query) => {
    const words = wordsOf(query);
    const fragments = byFragments(words);
    const asked = stemSet(words);
    // BM25 does not ask what else a tool does, so "list pull requests" would match a dozen narrower tools as well.
    // The cube leaves the score alone unless the query is nearly the description's first sentence.
    const scores = byStems(words).map((score, index) => {
      const boost = 1 + 2 * overlap(asked, titles[index] as Set<string>) ** 3;
      return (score + FRAGMENT_WEIGHT * (fragments[index] as number)) * boost;
    });
    const least = LEAST_SHARE * scores.reduce((best, score) => Math.max(best, score), 0);
    return tools
      .map((tool, index) => ({ tool, score: tool.name === query.trim() ? Infinity : (scores[index] as number) }))
      .filter(({ score }) => score > least)
      .sort((a, b) => b.score - a.score)
      .map(({ tool }) => tool);
  };
}

function stemSet(words: readonly string[]): Set<string> {
  return new Set(words.map((word) => stemsOf(word)[0] as string));
}

/** Jaccard's index: the share of all their items that both have. */
function overlap(a: Set<string>, b: Set<string>): number {
  const shared = [...a].filter((item) => b.has(item)).length;
  return shared && shared / (a.size + b.size - shared);
}

/** The names, descriptions and allowed values of a tool's parameters, the outermost first. */
function parameterText(schema: unknown): string {
  const texts: unknown[] = [];
  const nodes = new Set([schema]);
  for (const node of nodes) {
    if (typeof node !== 'object' || node === null) continue;
    const { description, properties, enum: values } = node as Record<string, unknown>;
    texts.push(description, Object.keys(properties ?? {}), values);
    if (nodes.size > MAX_PARAMETER_NODES) continue;
    for (const child of Object.values(node)) if (typeof child === 'object') nodes.add(child);
  }
  return texts
    .flat()
    .filter((text) => typeof text === 'string')
    .join(' ');
}
