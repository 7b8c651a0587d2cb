import { InputError } from '../../../core/files.js';
import type { JsoncFile } from '../../../core/jsonc.js';
import { lazyRequire } from '../../../core/package.js';

/** Codex's config. No error quotes the text, which may hold secrets. */
export function parseToml(text: string, file: string): JsoncFile {
  const { parse, TomlError } = lazyRequire('smol-toml') as typeof import('smol-toml');
  try {
    // The parser keeps no positions, so an entry's error gives the line of its table.
    const lineOf = (name: unknown): number =>
      text.split('\n').findIndex((line) => line.replace(/[\s"']/g, '').startsWith(`[mcp_servers.${name}]`)) + 1;
    return {
      value: parse(text),
      errorAt: ([, name], cause) => new InputError(`${file}${lineOf(name) ? `, line ${lineOf(name)}` : ''}: ${cause}`),
    };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    throw new InputError(`${file}, line ${error.line}: this is not valid TOML (${cause}).`);
  }
}
