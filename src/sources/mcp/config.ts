import { homedir } from 'node:os';
import { basename, dirname, resolve, sep } from 'node:path';
import { parseEnv } from 'node:util';
import * as z from 'zod';
import { readText } from '../../core/files.js';
import { isRecord } from '../../core/json/value.js';
import { type JsoncFile, parseJsonc } from '../../core/jsonc.js';

/** One server: a `command` to start, or a `url` to reach. */
export interface McpServerConfig {
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  url?: string;
  headers?: Record<string, string>;
  /** `sse` picks the older HTTP transport. */
  type?: string;
  /** The environment variables that the entry was filled in from, which may be secrets. */
  variables?: Record<string, string>;
}

export type McpServers = Record<string, McpServerConfig>;

const scalar = z.union([z.string(), z.number(), z.boolean()], 'expected text').transform(String);
const table = z.record(z.string(), scalar.nullable()).nullish();
const entrySchema = z.object({
  command: z.string().min(1).optional(),
  args: z.array(scalar).nullish(),
  env: table,
  envFile: z.string().optional(),
  cwd: z.string().optional(),
  url: z.string().optional(),
  serverUrl: z.string().optional(),
  headers: table,
  type: z.string().optional(),
});
const SECTIONS = [['mcpServers'], ['servers'], ['mcp', 'servers']];

/** Reads the server list that Claude, Cursor or VS Code keeps. An error gives the file, line and cause. */
export function readMcpConfig(file: string): McpServers {
  const source = parseJsonc(readText(file), file);
  const sections = SECTIONS.flatMap((path) => {
    const section = path.reduce((holder, key) => (isRecord(holder) ? holder[key] : undefined), source.value);
    if (section !== undefined && !isRecord(section))
      throw source.errorAt(path, `"${path.join('.')}" must be an object, with a key for each server.`);
    return section ? [{ path, section }] : [];
  });
  if (sections.length === 0) throw source.errorAt([], 'there is no "mcpServers" or "servers" object.');
  const servers: McpServers = Object.create(null);
  for (const { path, section } of sections) {
    for (const [name, entry] of Object.entries(section)) {
      if (isRecord(entry) && (entry.disabled === true || entry.enabled === false)) continue;
      if (name in servers) throw source.errorAt([...path, name], `two servers are named ${JSON.stringify(name)}.`);
      servers[name] = readEntry(entry, [...path, name], source, file);
    }
  }
  return servers;
}

function readEntry(entry: unknown, path: string[], source: JsoncFile, file: string): McpServerConfig {
  const fail = (at: readonly PropertyKey[], cause: string): Error =>
    source.errorAt(
      [...path, ...(at as (string | number)[])],
      `server ${JSON.stringify(path.at(-1))}${at.length > 0 ? `, ${at.join('.')}` : ''}: ${cause}`,
    );
  const parsed = entrySchema.safeParse(entry);
  if (!parsed.success) throw fail(parsed.error.issues[0]?.path ?? [], `${parsed.error.issues[0]?.message}.`);
  const { command, args, env, envFile, cwd, url = parsed.data.serverUrl, headers, type } = parsed.data;
  if ((command === undefined) === (url === undefined)) throw fail([], 'it needs either "command" or "url".');

  const folder = dirname(resolve(file));
  const workspace = ['.vscode', '.cursor'].includes(basename(folder)) ? dirname(folder) : folder;
  const builtIn = new Map(
    Object.entries({
      workspaceFolder: workspace,
      workspaceFolderBasename: basename(workspace),
      userHome: homedir(),
      pathSeparator: sep,
      '/': sep,
    }),
  );
  const variables: Record<string, string> = {};

  function fill(text: string, ...at: PropertyKey[]): string {
    return text.replace(/\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}/g, (whole, name: string, fallback?: string) => {
      if (name.startsWith('input:'))
        throw fail(at, `${whole} asks an editor for a value. Use \${env:NAME}, and set NAME.`);
      if (builtIn.has(name)) return builtIn.get(name) as string;
      const value = fallback === undefined ? process.env[name] : process.env[name] || fallback;
      if (value === undefined) throw fail(at, `the environment variable ${name} is not set.`);
      variables[name] = value;
      return value;
    });
  }

  const fillTable = (key: string, values: z.output<typeof table>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(values ?? {}).flatMap(([name, value]) => (value === null ? [] : [[name, fill(value, key, name)]])),
    );

  if (url !== undefined) {
    const address = fill(url, 'url');
    if (!/^https?:/i.test(address) || !URL.canParse(address))
      throw fail(['url'], 'this is not an http or https address.');
    return { url: address, headers: fillTable('headers', headers), type, variables };
  }
  const fromFile = envFile === undefined ? {} : parseEnv(readText(resolve(workspace, fill(envFile, 'envFile'))));
  return {
    command: fill(command as string, 'command'),
    args: (args ?? []).map((arg, index) => fill(arg, 'args', index)),
    env: { ...(fromFile as Record<string, string>), ...fillTable('env', env) },
    cwd: cwd && resolve(workspace, fill(cwd, 'cwd')),
    variables,
  };
}
