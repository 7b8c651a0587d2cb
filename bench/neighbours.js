// A well-behaved agent's latency, alone and while two other agents send what once stalled or exhausted the host.

import { deepEqual } from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { createRuntime, PtcExecutor, ToolImage } from '../dist/index.js';
import { hostileValues } from './hostile-values.js';
import { figure, heading, medianAndP99, quantile, row } from './measure.js';
import { callsOf } from './shared.js';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const tool = (name, execute) => ({ name, description: '', parameters: true, isConcurrencySafe: true, execute });
const TOOLS = [
  ...hostileValues.map((each) => each.tool),
  tool('look_up', ({ n, ms }) => (ms ? sleep(ms, n) : n)),
  tool('page', () => Buffer.alloc(5e6, 'x').toString()),
  tool('photo', () => {
    const data = Buffer.concat([Buffer.from(PIXEL, 'base64')], 4.9e6).toString('base64');
    return new ToolImage({ mimeType: 'image/png', data });
  }),
];

const lookUps = (ms) => `return sum([await tools.look_up(n=n, ms=${ms}) for n in (1, 2, 3)])`;
const WELL_BEHAVED = { 'three calls of 20 ms': lookUps(20), 'three calls that answer at once': lookUps(0) };

/** Each is `[language, program, its value]`. A `share` below 1 makes them smaller. */
function hostileCases(share) {
  const scaled = (full) => Math.ceil(full * share);
  const lines = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join('\n');
  const wrongItems = hostileValues.find(({ name }) => name === 'wrong_items');
  const pages = `import time
async def one():
    size = len(await tools.page())
    time.sleep(0.05)
    return size
return sum(await asyncio.gather(*[one() for _ in range(${scaled(300)})]))`;
  const thread = 'import threading\ndef spin():\n    while True: pass\nthreading.Thread(target=spin).start()\nreturn 1';
  return [
    ['python', thread, 1],
    ['python', pages, scaled(300) * 5e6],
    ...hostileValues.map(({ program, expected }) => ['python', program(scaled(2e6)), expected]),
    ['python', wrongItems.program(scaled(30e6)), wrongItems.expected],
    ['python', 'photo = await tools.photo()\nfor _ in range(250): inspect(photo)\nreturn 1', 1],
    ['typescript', `let x = 0;\n${lines(scaled(150_000), (n) => `x += ${n} as number;`)}\nreturn 1`, 1],
    ['typescript', `let x = 1;\n${lines(600, (n) => `const a${n} = x << ${n % 31};`)}\nreturn 1`, 1],
  ];
}

export async function measureNeighbours(share) {
  const executors = {};
  const runtimes = await Promise.all(
    ['python', 'typescript'].map((language) => createRuntime({ language, retainState: true })),
  );
  for (const ptcRuntime of runtimes) executors[ptcRuntime.language] = new PtcExecutor({ ptcRuntime, tools: TOOLS });

  async function run(agent, [language, code, expected]) {
    const [result] = (await executors[language].execute({ agent, calls: callsOf(code) })).results;
    deepEqual(result.run?.value, expected, `${code.slice(0, 200)}\n${result.content[0]?.text}`);
  }

  /** Each program's times. */
  async function timeWhile(goesOn) {
    const times = Object.keys(WELL_BEHAVED).map(() => []);
    while (goesOn(times[0].length)) {
      for (const [index, code] of Object.values(WELL_BEHAVED).entries()) {
        // From when it was due, so that a stall just before a run counts too.
        const due = performance.now() + 5;
        await sleep(5);
        await run('good', ['python', code, 6]);
        times[index].push(performance.now() - due);
      }
    }
    return times;
  }

  await timeWhile((count) => count < 5);
  const alone = await timeWhile((count) => count < 400 * share);
  const cases = [...hostileCases(share).entries()];
  let isSending = true;
  const send = async () => {
    for (let next = cases.shift(); next; next = cases.shift()) await run(`hostile ${next[0]}`, next[1]);
  };
  const sent = Promise.all([send(), send()]).finally(() => {
    isSending = false;
  });
  const [beside] = await Promise.all([timeWhile(() => isSending), sent]);

  heading('A well-behaved agent', ['program', 'runs beside others', 'alone, ms (p99)', 'beside others', 'p99 ratio']);
  for (const [index, name] of Object.keys(WELL_BEHAVED).entries()) {
    const [quiet, loaded] = [alone[index], beside[index]];
    row(
      name,
      loaded.length,
      medianAndP99(quiet),
      medianAndP99(loaded),
      `${figure(quantile(loaded, 0.99) / quantile(quiet, 0.99))}x`,
    );
  }
  for (const executor of Object.values(executors)) await executor.dispose();
  for (const runtime of runtimes) await runtime.dispose();
}
