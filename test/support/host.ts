import { execa } from 'execa';
import { library } from './system.js';

/**
 * Runs `main` in a host of its own, and resolves to what it returns. It gets the library and `input`.
 * `launcher` is a command that goes before Node's.
 */
export async function inOwnHost(main, input, { launcher = [], node = process.execPath, flags = [], ...options } = {}) {
  const script = `console.log(JSON.stringify(await (${main})(await import('${library}'), ${JSON.stringify(input)})))`;
  const [command, ...args] = [...launcher, node, ...flags, '--input-type=module', '-e', script];
  return JSON.parse((await execa(command, args, { timeout: 120_000, ...options })).stdout);
}
