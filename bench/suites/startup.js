import { execa } from 'execa';
import { createRuntime } from '../../dist/index.js';
import { compare, heading } from '../measure.js';
import { pythonBin } from '../peers.js';
import { fromRoot } from '../shared.js';
import { runner } from '../workloads.js';

const node = (args, input) => async () => (await execa(process.execPath, args, { cwd: fromRoot('.'), input })).stdout;
// It prints nothing, so it has no answer to check.
const bare = { '`node -e 1`': () => node(['-e', '1'])().then(() => '1') };
const run = (...flags) => node(['dist/cli.js', 'run', '-', '--python-bin', pythonBin, ...flags], '1');

heading('Start-up, whole process');
await compare(
  "`import 'polyptc'`",
  { ours: node(['--input-type=module', '-e', "import 'polyptc'; console.log(1)"]), ...bare },
  { expected: '1' },
);
for (const backend of ['cpython', 'node', 'pyodide']) {
  await compare(
    `\`polyptc run\` of one line on ${backend}`,
    { ours: run('--backend', backend), ...bare },
    { expected: '1', rounds: 9 },
  );
}

const withPandas = process.env.PANDAS_PYTHON ?? pythonBin;
const program = 'import pandas\nprint(pandas.Series([1, 2]).sum())';
if ((await execa(withPandas, ['-c', program], { reject: false })).failed)
  console.log('\nFor the pandas row, set PANDAS_PYTHON.');
else {
  const runtime = await createRuntime({
    language: 'python',
    backend: 'cpython',
    pythonBin: withPandas,
    preload: ['pandas'],
  });
  const ours = runner(runtime)('import pandas\nreturn str(pandas.Series([1, 2]).sum())');
  const fresh = async () => (await execa(withPandas, ['-c', program])).stdout;
  await compare(
    'a program that imports pandas, preloaded',
    { ours, 'a new interpreter': fresh },
    { expected: '3', pauseMs: 150 },
  );
}
process.exit();
