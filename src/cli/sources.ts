import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { codeOf, messageOf } from '../core/errors.js';
import { InputError, readText } from '../core/files.js';
import { decodeJson } from '../core/json/codec.js';
import { isRecord } from '../core/json/value.js';
import { type Tool, ToolRegistry } from '../index.js';
import { describeListed } from '../sources/mcp/tools.js';

export interface SourceFlags {
  mcp?: string[];
  tools?: string[];
  catalog?: string[];
  onChange?(): void;
}

let loads = 0;

/** Gathers the tools that the flags name, for as long as `use` runs. */
export async function withTools<T>(flags: SourceFlags, use: (registry: ToolRegistry) => Promise<T> | T): Promise<T> {
  const registry = new ToolRegistry();
  const connections: { dispose(): Promise<void> }[] = [];
  try {
    for (const file of flags.catalog ?? []) addAll(registry, await readCatalogFile(file), file);
    for (const file of flags.tools ?? []) addAll(registry, await importTools(file), file);
    for (const file of flags.mcp ?? []) {
      const { connectMcp } = await import('../mcp.js');
      connections.push(
        await connectMcp(file, {
          tools: registry,
          onChange: flags.onChange,
          onError: (error) => console.error(error.message),
        }),
      );
    }
    return await use(registry);
  } finally {
    await Promise.all(connections.map((connection) => connection.dispose()));
  }
}

export function requireSource(
  { mcp, tools, catalog }: SourceFlags,
  others = ', --tools MODULE or --catalog FILE',
): void {
  if (!mcp && !tools && !catalog) throw new InputError(`Name some tools with --mcp FILE${others}.`);
}

function addAll(registry: ToolRegistry, tools: readonly Tool[], file: string): void {
  try {
    for (const tool of tools) registry.register(tool);
  } catch (error) {
    throw new InputError(`${file}: ${messageOf(error)}`);
  }
}

async function importTools(file: string): Promise<readonly Tool[]> {
  readText(file);
  // The query makes a second read run the module again, which is how an unstable one is caught.
  const url = `${pathToFileURL(resolve(file))}${loads++ === 0 ? '' : `?read=${loads}`}`;
  const { default: tools } = await import(url).catch((error) => {
    const fix =
      codeOf(error) === 'ERR_UNKNOWN_FILE_EXTENSION'
        ? ' Compile it to JavaScript, or use a Node that runs TypeScript.'
        : '';
    throw new InputError(`Cannot load ${file}: ${messageOf(error)}${fix}`);
  });
  if (!Array.isArray(tools)) throw new InputError(`${file} must have a list of tools as its default export.`);
  return tools;
}

async function readCatalogFile(file: string): Promise<Tool[]> {
  const text = readText(file);
  const { parseJsonc } = await import('../core/jsonc.js');
  let saved: unknown;
  try {
    saved = decodeJson(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw new InputError(`${file}: ${messageOf(error)}`);
    saved = parseJsonc(text, file).value;
  }
  const result = isRecord(saved) && isRecord(saved.result) ? saved.result : saved;
  const listed = isRecord(result) ? result.tools : result;
  if (!Array.isArray(listed)) throw new InputError(`${file} is not a saved tools/list result: it has no "tools" list.`);
  return listed.map((entry, index) => {
    const described = describeListed(entry);
    if (described === undefined) throw new InputError(`${file}: tool ${index + 1} has no name.`);
    return { ...described, execute: () => Promise.reject(new Error('A tool from a catalogue cannot be run.')) };
  });
}
