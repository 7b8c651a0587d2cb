import { createRequire } from 'node:module';
import { join } from 'node:path';
import { root } from './system.js';

const { resolve } = createRequire(import.meta.url);

/** Config entries. */
export const official = (name, ...args) => ({
  command: process.execPath,
  args: [resolve(`@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
});
export const odd = { command: process.execPath, args: [join(root, 'test/support/odd-server.js')] };
export const modern = { command: process.execPath, args: [join(root, 'test/support/modern-server.js')] };
