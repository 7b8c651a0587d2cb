import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stateFolder } from '../core/state-folder.js';
import type { SourceFlags } from './sources.js';

/**
 * The store of a service that names none. A retry goes to the same port with the same credentials, and must find its
 * run there even if a new release has other tool files. So such an `address` keeps the store that it first had.
 */
export function defaultStore(sources: SourceFlags, address: { port: number; signIn: unknown }): string {
  const folder = stateFolder();
  const record = join(folder, `store-of-${digestOf(address)}`);
  const name = (existsSync(record) && readFileSync(record, 'utf8').trim()) || nameFor(sources);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (address.port !== 0 && !existsSync(record)) writeFileSync(record, name);
  return join(folder, name);
}

/** Services with other tools get other files, or one could answer a request with the other's stored result. */
function nameFor({ tools = [], mcp = [], openapi = [], openapiUrl = [] }: SourceFlags): string {
  const files = [...tools, ...mcp].map((file) => resolve(file));
  const apis = openapi.map((flag) => flag.replace(/(?<==)(?!https?:).*/s, (file) => resolve(file)));
  return `runs-${digestOf([[...files, ...apis].sort(), openapiUrl])}.db`;
}

function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
}
