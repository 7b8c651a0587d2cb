import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { figure, heading, median, row } from '../measure.js';
import { CLI } from '../shared.js';

const ROUNDS = 100;
const CALLS = 200;
const everything = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js');
const folder = mkdtempSync(join(tmpdir(), 'polyptc-bench-'));
const node = (...args) => ({ command: process.execPath, args });

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

async function connect(server) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StdioClientTransport({ ...server, stderr: 'ignore' }));
  return client;
}

function serve(mcpServers, ...flags) {
  const config = join(folder, 'mcp.json');
  writeFileSync(config, JSON.stringify({ mcpServers }));
  return connect(node(CLI, 'serve', '--mcp', config, ...flags));
}

async function echo(client, name, args) {
  const { content } = await client.callTool({ name, arguments: args });
  if (content[0].text !== 'Echo: hi') throw new Error(`${name} gave ${content[0].text}`);
}

/** The two sides take turns, after one round that is not timed. `calls` is how many each side makes in a round. */
async function added(name, through, calls, rounds) {
  const times = [[], []];
  const directly = async () => {
    for (let count = 0; count < calls; count++) await echo(direct, 'echo', { message: 'hi' });
  };
  for (let round = -1; round < rounds; round++) {
    for (const [side, work] of [through, directly].entries()) {
      // A model never calls twice without a pause, in which the next worker is made ready.
      await sleep(30);
      const ms = await timed(work);
      if (round >= 0) times[side].push(ms / calls);
    }
  }
  const [ours, theirs] = times.map(median);
  row(name, figure(ours), figure(theirs), figure(ours - theirs));
}

const direct = await connect(node(everything));
heading('What `serve` adds to a call, median', ['case', 'through `serve`, ms', 'directly, ms', 'added, ms']);
const programs = {
  python: (calls) => `for _ in range(${calls}): said = await tools.all__echo(message="hi")\nreturn said`,
  typescript: (calls) =>
    `let said; for (let i = 0; i < ${calls}; i++) said = await tools.all__echo({ message: "hi" }); return said`,
};
for (const [language, program] of Object.entries(programs)) {
  const client = await serve({ all: node(everything) }, '--language', language);
  const run = (calls) => () => echo(client, 'run_code', { code: program(calls) });
  await added(`each of ${CALLS} calls in a ${language} program`, run(CALLS), CALLS, 9);
  await added(`a fresh ${language} program of one call`, run(1), 1, ROUNDS);
  await client.close();
}
await direct.close();

heading('How soon `serve` answers beside a server that never does, median', ['request', 'ms']);
const [starts, lists] = [[], []];
for (let round = 0; round < 5; round++) {
  let client;
  const start = async () => {
    client = await serve({ mute: node('-e', 'process.stdin.resume()') });
  };
  starts.push(await timed(start));
  lists.push(await timed(() => client.listTools()));
  await client.close();
}
row('`initialize`, from the start of the process', figure(median(starts)));
row('`tools/list`', figure(median(lists)));
rmSync(folder, { recursive: true });
