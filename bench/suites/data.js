// The chart needs POLYPTC_BENCH_ANALYST: a CPython that has matplotlib.

import { randomBytes } from 'node:crypto';
import { execa } from 'execa';
import * as z from 'zod';
import { bytesSchema, createRuntime, defineTool, PtcExecutor } from '../../dist/index.js';
import { compare, heading } from '../measure.js';
import { pythonBin } from '../peers.js';
import { callsOf, LANGUAGES } from '../shared.js';

const data = randomBytes(20e6);
const tool = (name, parameters, execute) =>
  defineTool({ name, description: '', parameters: z.object(parameters), execute });
const tools = [
  tool('get_bytes', {}, () => data),
  tool('put_bytes', { data: bytesSchema() }, (args) => data.equals(args.data)),
  tool('get_text', {}, () => data.toString('base64')),
  tool('put_text', { data: z.string() }, (args) => data.equals(Buffer.from(args.data, 'base64'))),
];
const PROGRAMS = {
  python: [
    'return await tools.put_bytes(data=await tools.get_bytes())',
    'import base64\ndata = base64.b64decode(await tools.get_text())\nreturn await tools.put_text(data=base64.b64encode(data).decode())',
  ],
  typescript: [
    'return tools.put_bytes({ data: await tools.get_bytes() })',
    'const data = Buffer.from(await tools.get_text(), "base64"); return tools.put_text({ data: data.toString("base64") })',
  ],
};
const CHART = 'import matplotlib.pyplot as plt\nplt.plot([1, 3, 2])\n';

/** Gives what runs a program through an executor, and resolves to the run's summary. */
function withExecutor(ptcRuntime) {
  const executor = new PtcExecutor({ ptcRuntime, tools });
  return async (code) => (await executor.execute({ calls: callsOf(code) })).results[0].run;
}

heading('Bytes and charts');
for (const [backend, language] of Object.entries(LANGUAGES)) {
  const runtime = await createRuntime({ language, backend, pythonBin, retainState: true });
  const run = withExecutor(runtime);
  const [ours, text] = PROGRAMS[language].map((code) => async () => (await run(code)).value);
  await compare(
    `${backend}: 20 MB in and out`,
    { ours, 'the same as base64 text': text },
    { expected: true, rounds: 5 },
  );
  await runtime.dispose();
}

const analyst = process.env.POLYPTC_BENCH_ANALYST;
if (analyst) {
  const run = withExecutor(
    await createRuntime({ language: 'python', backend: 'cpython', pythonBin: analyst, packages: ['matplotlib'] }),
  );
  const save = 'import sys\nplt.savefig(sys.stdout.buffer, format="png", bbox_inches="tight")';
  const contenders = {
    ours: async () => atob((await run(`${CHART}plt.show()`)).output[0].data).slice(1, 4),
    'a new interpreter': async () =>
      (await execa(analyst, ['-c', CHART + save], { env: { MPLBACKEND: 'agg' } })).stdout.slice(1, 4),
  };
  await compare('cpython: a first chart', contenders, { expected: 'PNG', rounds: 7, pauseMs: 200 });
} else console.log('\nThe chart was not measured: set POLYPTC_BENCH_ANALYST to a CPython that has matplotlib.');
process.exit();
