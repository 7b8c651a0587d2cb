import { messageOf } from '../core/errors.js';
import { InputError, readText } from '../core/files.js';
import { decodeJson } from '../core/json/codec.js';
import { isRecord } from '../core/json/value.js';
import { type Tool, ToolRegistry } from '../index.js';
import type { McpOptions } from '../mcp.js';
import { describeListed } from '../sources/mcp/listed.js';
import type { ApiFlags } from './apis.js';
import { Servers } from './servers.js';
import { importTools, type Rules } from './tool-modules.js';

export interface SourceFlags extends ApiFlags {
  mcp?: string[];
  tools?: string[];
  catalog?: string[];
  mcpOptions?: McpOptions;
  /** Leaves it to the command to start the servers. */
  connectsLater?: boolean;
}

interface Gathered {
  tools: ToolRegistry;
  rules: Rules;
  /** Unless `mcpOptions` is strict, they are not waited for. */
  servers: Servers;
}

/** Gathers the tools that the flags name, for as long as `use` runs. */
export async function withTools<T>(flags: SourceFlags, use: (gathered: Gathered) => Promise<T> | T): Promise<T> {
  const registry = new ToolRegistry();
  const rules: Rules = {};
  const servers = new Servers({ ...flags.mcpOptions, tools: registry });
  try {
    for (const file of flags.catalog ?? []) addAll(registry, await readCatalogFile(file), file);
    for (const file of flags.tools ?? []) addAll(registry, await importTools(file, rules), file);
    if (flags.openapi || flags.openapiUrl || flags.openapiHeader)
      await (await import('./apis.js')).addApis(flags, registry);
    for (const file of flags.mcp ?? []) await servers.add(file);
    if (!flags.connectsLater) await servers.connect();
    return await use({ tools: registry, rules, servers });
  } finally {
    await servers.dispose();
  }
}

export function requireSource(
  { mcp, openapi, tools, catalog }: SourceFlags,
  others = ', --tools MODULE or --catalog FILE',
): void {
  if (!mcp && !openapi && !tools && !catalog)
    throw new InputError(`Name some tools with --mcp FILE, --openapi NAME=FILE${others}.`);
}

function addAll(registry: ToolRegistry, tools: readonly Tool[], file: string): void {
  try {
    for (const tool of tools) registry.register(tool);
  } catch (error) {
    throw new InputError(`${file}: ${messageOf(error)}`);
  }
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
