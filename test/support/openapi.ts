import { join } from 'node:path';
import { connectOpenApi } from '../../src/openapi.js';
import { loopback } from './loopback.js';
import { root } from './system.js';

export const pets = join(root, 'test/openapi/pets.yaml');

export const documentOf = (paths, more) => ({
  openapi: '3.1.0',
  info: { title: 'Test', version: '1' },
  paths,
  ...more,
});

/** An API on loopback, and a way to call its tools with no program. */
export async function api(spec, answer = () => ({}), options = {}) {
  const server = await loopback(answer);
  const { tools } = await connectOpenApi({ name: 'api', spec, baseUrl: `${server.url}/v1/`, ...options });
  const find = (id) => tools.visible().find(({ name }) => name === `api__${id}`);
  const call = (id, args = {}, context = {}) =>
    find(id).execute(args, { signal: new AbortController().signal, note() {}, ...context });
  const sent = (id, args) => call(id, args).then(() => server.requests.at(-1));
  return { ...server, tools, find, call, sent };
}
