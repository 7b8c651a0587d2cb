import { parseEnv } from 'node:util';
import * as z from 'zod';
import { readText } from '../../../core/files.js';
import type { JsoncFile } from '../../../core/jsonc.js';
import type { McpOAuthConfig, McpServerConfig } from '../server-config.js';
import { type Fail, Variables } from './variables.js';

const scalar = z.union([z.string(), z.number(), z.boolean()], 'expected text').transform(String);
const table = z.record(z.string(), scalar.nullable()).nullish();
const text = z
  .string()
  .nullish()
  .transform((value) => value ?? undefined);
const names = z.array(z.string()).nullish();
const oauthSchema = z.object({
  clientId: text,
  clientSecret: text,
  clientMetadataUrl: text,
  scopes: z.union([z.array(z.string()), z.string().transform((scopes) => scopes.split(' '))]).optional(),
  callbackPort: z.int().min(1).max(65_535).optional(),
});
// The keys with underscores are Codex's, `httpUrl` is Gemini's, `serverUrl` Windsurf's and `auth` Cursor's.
const entrySchema = z.object({
  command: text,
  args: z.array(scalar).nullish(),
  env: table,
  env_vars: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])).nullish(),
  envFile: text,
  cwd: text,
  url: text,
  httpUrl: text,
  serverUrl: text,
  headers: table,
  http_headers: table,
  env_http_headers: table,
  bearer_token_env_var: text,
  type: text,
  notes: text,
  oauth: oauthSchema.nullish(),
  auth: z.object({ CLIENT_ID: text, CLIENT_SECRET: text, scopes: names }).optional().catch(undefined),
  scopes: names,
  includeTools: names,
  includedTools: names,
  enabledTools: names,
  allowedTools: names,
  enabled_tools: names,
  tools: names.catch(undefined),
});
// Clients have many names for this list, and to pass one over would leave its tools open.
const EXCLUDING = /^(exclu|disa|den|block)\w*tools?$/i;
const exclusionsSchema = z.record(z.string(), names);
type Entry = z.output<typeof entrySchema>;

/** One server of any client's file, in our form. Its relative paths start from `project`. */
export function readEntry(given: unknown, path: string[], source: JsoncFile, project: string): McpServerConfig {
  const fail: Fail = (at, cause) =>
    source.errorAt(
      [...path, ...(at as (string | number)[])],
      `server ${JSON.stringify(path.at(-1))}${at.length > 0 ? `, ${at.join('.')}` : ''}: ${cause}`,
    );
  function read<T>(schema: z.ZodType<T>, value: unknown): T {
    const parsed = schema.safeParse(value);
    if (parsed.success) return parsed.data;
    throw fail(parsed.error.issues[0]?.path ?? [], `${parsed.error.issues[0]?.message}.`);
  }
  const entry = read(entrySchema, given);
  const excluding = Object.entries(given as object).filter(([key]) => EXCLUDING.test(key));
  const exclusions = read(exclusionsSchema, Object.fromEntries(excluding));
  // A form that saves every field leaves the unused one empty.
  const url = entry.httpUrl || entry.url || entry.serverUrl || undefined;
  if (!entry.command === !url) throw fail([], 'it needs either "command" or "url".');
  const variables = new Variables(project, fail);
  const reach = url === undefined ? commandOf(entry, variables) : addressOf(url, entry, variables, fail);
  const include =
    entry.includeTools ??
    entry.includedTools ??
    entry.enabled_tools ??
    entry.enabledTools ??
    entry.allowedTools ??
    entry.tools;
  return {
    ...reach,
    // Gemini's lists may give a tool's arguments after its name.
    includeTools: include?.map((name) => name.replace(/\(.*\)$/s, '')),
    excludeTools: Object.values(exclusions).flatMap((list) => list ?? []),
    notes: entry.notes,
    variables: variables.used,
  };
}

function commandOf(entry: Entry, variables: Variables): McpServerConfig {
  const { command = '', args, envFile, cwd = '.' } = entry;
  const fromFile = envFile === undefined ? {} : parseEnv(readText(variables.path(envFile, 'envFile')));
  const passed = (entry.env_vars ?? []).filter((name) => name in process.env).map((name) => [name, process.env[name]]);
  const env = { ...Object.fromEntries(passed), ...fromFile, ...fillTable(entry, 'env', variables) };
  variables.own = env;
  const [program = '', ...rest] = args?.length ? [command, ...args] : wordsOf(command);
  return {
    command: variables.fill(program, 'command'),
    args: rest.map((arg, index) => variables.fill(arg, 'args', index)),
    env,
    cwd: variables.path(cwd, 'cwd'),
  };
}

/** Cursor takes a whole command line as `command`. One that starts with a path may only have a space in that path. */
function wordsOf(line: string): string[] {
  if (!/^\s*(?:[\w.-]+\s|["'])/.test(line)) return [line];
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

function addressOf(address: string, entry: Entry, variables: Variables, fail: Fail): McpServerConfig {
  const url = variables.fill(address, 'url');
  if (!/^https?:/i.test(url) || !URL.canParse(url)) throw fail(['url'], 'this is not an http or https address.');
  const headers = { ...fillTable(entry, 'headers', variables), ...fillTable(entry, 'http_headers', variables) };
  for (const [header, name] of Object.entries(entry.env_http_headers ?? {})) {
    if (name !== null && process.env[name]) headers[header] = variables.get(name);
  }
  const { bearer_token_env_var: token, auth } = entry;
  if (token) headers.Authorization = `Bearer ${variables.get(token, 'bearer_token_env_var')}`;
  const { clientId = auth?.CLIENT_ID, clientSecret = auth?.CLIENT_SECRET, ...rest } = entry.oauth ?? {};
  const oauth: McpOAuthConfig = {
    scopes: auth?.scopes ?? entry.scopes ?? undefined,
    ...rest,
    clientId: clientId && variables.fill(clientId, 'oauth'),
    clientSecret: clientSecret && variables.fill(clientSecret, 'oauth'),
  };
  return { url, headers, type: entry.type, oauth };
}

function fillTable(
  entry: Entry,
  key: 'env' | 'headers' | 'http_headers',
  variables: Variables,
): Record<string, string> {
  const pairs = Object.entries(entry[key] ?? {});
  return Object.fromEntries(
    pairs.flatMap(([name, value]) => (value === null ? [] : [[name, variables.fill(value, key, name)]])),
  );
}
