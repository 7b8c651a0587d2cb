import { globPattern } from '../../core/glob.js';
import { toolName } from '../source.js';
import type { McpServerConfig } from './server-config.js';

export interface ToolFilter {
  admits(name: string): boolean;
  /** The entries that exclude none of these names, and so may be slips. */
  unmatched(names: readonly string[]): string[];
}

/** An entry's lists of tools. A slip in an exclusion would leave a tool open, so case and spaces do not count there. */
export function toolFilter(
  server: string,
  { includeTools, excludeTools = [], disabledTools = [] }: McpServerConfig,
): ToolFilter {
  const plain = (text: string): string => text.normalize('NFKC').trim().toLowerCase();
  const included = includeTools?.map((glob) => globPattern(glob.trim()));
  const excluded = [...excludeTools, ...disabledTools].map((glob) => {
    const pattern = globPattern(plain(glob));
    const isFull = plain(glob).startsWith(plain(toolName(server, '')));
    const matches = (name: string): boolean =>
      pattern.test(plain(name)) || (isFull && pattern.test(plain(toolName(server, name))));
    return { glob, matches };
  });
  return {
    admits: (name) =>
      (included?.some((pattern) => pattern.test(name)) ?? true) && !excluded.some(({ matches }) => matches(name)),
    unmatched: (names) => excluded.flatMap(({ glob, matches }) => (names.some(matches) ? [] : glob)),
  };
}
