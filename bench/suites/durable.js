import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { experimental_continueCodeModeApproval, experimental_runCodeMode } from '@ai-sdk/code-mode';
import { jsonSchema, tool } from 'ai';
import { build } from 'esbuild';
import { convertV4MiniflareOptions, Miniflare } from 'miniflare';
import { createRuntime, PtcExecutor } from '../../dist/index.js';
import { openStore } from '../../dist/store.js';
import { compare, figure, heading, row } from '../measure.js';
import { pythonBin } from '../peers.js';
import { descendants } from '../processes.js';
import { functions, workloads } from '../workloads.js';

const ROUNDS = 15;
const PAUSED = Number(process.env.PAUSED ?? 2000);
const folder = mkdtempSync(join(tmpdir(), 'durable-'));
const store = await openStore(join(folder, 'runs.db'));
const parameters = { type: 'object' };
const tools = [
  { name: 'add', description: '', parameters, execute: functions.add, isConcurrencySafe: true },
  { name: 'pay', description: '', parameters, execute: ({ total }) => total, hasEffects: true, needsApproval: true },
];
const untyped = (program) => program.replace(': number', '');
const thenPay = (program) =>
  program.replace('2000', '200').replace(/return total;?$/, 'return await tools.pay({"total": total})');

async function ours(language) {
  const ptcRuntime = await createRuntime({ language, pythonBin });
  const config = { ptcRuntime, tools };
  const [durable, plain] = [new PtcExecutor({ ...config, store, approve: () => 'pause' }), new PtcExecutor(config)];
  const start = (executor, code) =>
    executor.execute({ agent: 'a', id: randomUUID(), calls: [{ id: 'c', name: 'run_code', arguments: { code } }] });
  const answerOf = ({ results: [{ run }] }) => run.value;
  return {
    durable: (code) => async () => answerOf(await start(durable, code)),
    plain: (code) => async () => answerOf(await start(plain, code)),
    pause: (code) => start(durable, code),
    resume: async ({ id, approvals }) =>
      answerOf(await durable.resume({ agent: 'a', id, decisions: { [approvals[0].id]: true } })),
  };
}

/** Cloudflare's runtime on miniflare, with its journal on the same disk as ours. */
async function cloudflare() {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL('../cloudflare-worker.js', import.meta.url))],
    ...{ bundle: true, write: false, format: 'esm', external: ['cloudflare:*', 'node:*'] },
  });
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      ...{ host: '127.0.0.1', cf: false, telemetry: { enabled: false }, resourcePersistencePath: folder },
      ...{ modules: true, script: outputFiles[0].text, compatibilityDate: '2026-12-01' },
      durableObjects: { AGENT: { className: 'Agent', useSQLite: true } },
      workerLoaders: { LOADER: {} },
    }),
  );
  const url = await miniflare.ready;
  const run = (program) => async () =>
    (await (await fetch(url, { method: 'POST', body: `async () => {${program}}` })).json()).result;
  return { run, stop: () => miniflare.dispose() };
}

const vercel = {
  settings: {
    tools: Object.fromEntries(
      tools.map(({ name, execute, needsApproval }) => [
        name,
        tool({ inputSchema: jsonSchema(parameters), execute, needsApproval }),
      ]),
    ),
    options: { approval: { mode: 'interrupt' } },
  },
  pause: (js) => experimental_runCodeMode({ ...vercel.settings, js }),
  resume: (interrupt) =>
    experimental_continueCodeModeApproval({
      ...vercel.settings,
      interrupt,
      approvalResponse: { approvalId: interrupt.interruptId, approved: true },
    }),
};

/** Pauses a program once for each round, so that only the resume is timed. */
async function resumes({ pause, resume }, program) {
  const paused = [];
  while (paused.length < ROUNDS + 2) paused.push(await pause(program));
  return () => resume(paused.pop());
}

heading('Durable runs, on SQLite');
const workerd = await cloudflare();
const sides = { python: await ours('python'), typescript: await ours('typescript') };
const { sequence, tenCalls } = workloads;
for (const [language, side] of Object.entries(sides)) {
  await compare(
    `${language}: 2,000 reads`,
    { ours: side.durable(sequence[language]), 'ours with no store': side.plain(sequence[language]) },
    { expected: 2000, rounds: 9 },
  );
  await compare(
    `${language}: 10 calls`,
    { ours: side.durable(tenCalls[language]), Cloudflare: workerd.run(untyped(tenCalls.typescript)) },
    { expected: 10 },
  );
  await compare(
    `${language}: a resume after 200 calls`,
    {
      ours: await resumes(side, thenPay(sequence[language])),
      Vercel: await resumes(vercel, thenPay(sequence.typescript)),
    },
    { expected: 200, rounds: ROUNDS },
  );
}
await workerd.stop();

heading('What paused batches hold', ['batches', 'heap added, bytes each', 'processes added']);
function held() {
  globalThis.gc();
  return [process.memoryUsage().heapUsed, descendants(process.pid).length];
}
async function pauseMany(count) {
  for (let done = 0; done < count; done++) await sides.python.pause('await tools.pay(total=1)');
}
await pauseMany(200);
const before = held();
await pauseMany(PAUSED);
const after = held();
row(PAUSED, figure((after[0] - before[0]) / PAUSED), after[1] - before[1]);

await store.close();
rmSync(folder, { recursive: true });
process.exit();
