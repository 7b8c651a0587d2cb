import { basename, dirname, extname, resolve } from 'node:path';
import { InputError, readText } from '../../../core/files.js';
import { isRecord } from '../../../core/json/value.js';
import { type JsoncFile, parseJsonc } from '../../../core/jsonc.js';
import { isInside } from '../../../core/paths.js';
import type { McpServerConfig, McpServers } from '../server-config.js';
import { readEntry } from './entry.js';
import { parseToml } from './toml.js';

const SECTIONS = [['mcpServers'], ['servers'], ['mcp', 'servers'], ['mcp_servers']];
const CLIENT_FOLDERS = ['.vscode', '.cursor', '.claude', '.gemini', '.codex', '.windsurf'];

/** Reads the server list that an MCP client keeps. An error gives the file, line and cause. */
export function readMcpConfig(file: string): McpServers {
  const entries = readMcpEntries(file);
  for (const entry of Object.values(entries)) if (entry instanceof Error) throw entry;
  return entries as McpServers;
}

/** The same, but an entry that cannot be used is given as its error, so that it costs the others nothing. */
export function readMcpEntries(file: string): Record<string, McpServerConfig | InputError> {
  const source = (extname(file).toLowerCase() === '.toml' ? parseToml : parseJsonc)(readText(file), file);
  const folder = dirname(resolve(file));
  const root = CLIENT_FOLDERS.includes(basename(folder)) ? dirname(folder) : folder;
  const shared = SECTIONS.flatMap((path) => sectionAt(source, path));
  const project = claudeProject(
    source,
    shared.some(({ section }) => Object.keys(section).length > 0),
  );
  const own = project === undefined ? [] : sectionAt(source, ['projects', project, 'mcpServers']);
  if (shared.length + own.length === 0)
    throw source.errorAt([], 'there is no "mcpServers" or "servers" object, nor a [mcp_servers] table.');

  const listAt = (...path: string[]): unknown[] | undefined => [valueAt(source, path)].find(Array.isArray);
  const allowed = listAt('mcp', 'allowed');
  const excluded = [
    ...(listAt('mcp', 'excluded') ?? []),
    ...(listAt('projects', project ?? '', 'disabledMcpServers') ?? []),
  ];
  const servers: Record<string, McpServerConfig | InputError> = Object.create(null);
  for (const { path, section } of [...shared, ...own]) {
    const isOwn = path[0] === 'projects';
    for (const [name, entry] of Object.entries(section)) {
      if (isOwn) delete servers[name];
      if (isRecord(entry) && (entry.disabled === true || entry.enabled === false)) continue;
      if (excluded.includes(name) || allowed?.includes(name) === false) continue;
      try {
        if (name in servers) throw source.errorAt([...path, name], `two servers are named ${JSON.stringify(name)}.`);
        servers[name] = readEntry(entry, [...path, name], source, resolve(root, (isOwn && project) || ''));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        servers[name] = error;
      }
    }
  }
  return servers;
}

function valueAt({ value }: JsoncFile, path: readonly string[]): unknown {
  return path.reduce((holder, key) => (isRecord(holder) ? holder[key] : undefined), value);
}

function sectionAt(source: JsoncFile, path: string[]): { path: string[]; section: Record<string, unknown> }[] {
  const section = valueAt(source, path);
  if (section === undefined) return [];
  if (isRecord(section)) return [{ path, section }];
  throw source.errorAt(path, `"${path.join('.')}" must be an object, with a key for each server.`);
}

/** `~/.claude.json` lists servers by project. This is the innermost that holds the working directory, or else the only one. */
function claudeProject(source: JsoncFile, hasOtherServers: boolean): string | undefined {
  const projects = Object.entries(Object(valueAt(source, ['projects'])) as Record<string, Record<string, unknown>>);
  const has = (key: string) =>
    projects.flatMap(([path, project]) => (Object.keys(project?.[key] ?? {}).length > 0 ? path : []));
  const withServers = has('mcpServers');
  const [innermost] = [...withServers, ...(hasOtherServers ? has('disabledMcpServers') : [])]
    .filter((path) => isInside(path, process.cwd()))
    .sort((a, b) => b.length - a.length);
  if (innermost !== undefined || hasOtherServers) return innermost;
  if (withServers.length <= 1) return withServers[0];
  throw source.errorAt(
    ['projects'],
    `its servers belong to projects. Start in one of them: ${withServers.join(', ')}.`,
  );
}
