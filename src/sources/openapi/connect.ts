import { globPattern } from '../../core/glob.js';
import { nearest } from '../../core/nearest.js';
import { ToolRegistry } from '../../tools/registry.js';
import { ToolFeed, type ToolSource, toolName, toSource } from '../source.js';
import { listOperations, type Operation } from './operations.js';
import { checkOptions, type OpenApiOptions } from './options.js';
import { readDocument } from './read.js';
import { toTools } from './tools.js';

/** Makes a tool of each operation of a REST API. A broken document is refused, with the line of its fault. */
export async function connectOpenApi(options: OpenApiOptions): Promise<ToolSource> {
  checkOptions(options);
  const { tools = new ToolRegistry() } = options;
  const document = await readDocument(options.spec);
  const feed = new ToolFeed(tools);
  const dispose = async (): Promise<void> => void feed.replace([]);
  const [fault] = feed.replace(toTools(document, choose(listOperations(document), options), options));
  if (fault === undefined) return toSource(tools, dispose);
  await dispose();
  throw fault;
}

function choose(operations: Operation[], { name, include, exclude = [] }: OpenApiOptions): Operation[] {
  const labelsOf = ({ id, tags, method, path }: Operation): string[] => [
    id,
    toolName(name, id),
    ...tags,
    `${method} ${path}`,
  ];

  function matching(entry: string | RegExp, flags = 's'): Operation[] {
    const pattern = typeof entry === 'string' ? new RegExp(globPattern(entry.trim()), flags) : entry;
    const found = operations.filter((operation) => labelsOf(operation).some((label) => label.search(pattern) >= 0));
    if (found.length > 0 || typeof entry !== 'string' || entry.includes('*')) return found;
    // A misspelt exclusion would leave its operation open.
    const near = nearest(entry, operations.flatMap(labelsOf));
    const hint = near ? ` Did you mean ${JSON.stringify(near)}?` : '';
    throw new TypeError(`${name} has no operation or tag ${JSON.stringify(entry)}.${hint}`);
  }

  const kept = new Set(include?.flatMap((entry) => matching(entry)) ?? operations);
  // A document writes its methods in lower case, and 'delete *' must not leave them open.
  const left = new Set(exclude.flatMap((entry) => matching(entry, 'is')));
  return operations.filter((operation) => kept.has(operation) && !left.has(operation));
}
