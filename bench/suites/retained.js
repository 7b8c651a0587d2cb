import { spawn } from 'node:child_process';
import { createRuntime } from '../../dist/index.js';
import { compare, figure, heading, row } from '../measure.js';
import { pythonBin } from '../peers.js';
import { descendants, kilobytes } from '../processes.js';
import { LANGUAGES } from '../shared.js';
import { runner, workloads } from '../workloads.js';

const echo = spawn(pythonBin, ['-c', 'import os\nwhile data := os.read(0, 99): os.write(1, data)']);
const roundTrip = () =>
  new Promise((resolve) => {
    echo.stdout.once('data', () => resolve(1));
    echo.stdin.write('1');
  });

const idle = [];
heading('Retained state');
for (const [backend, count] of Object.entries({ cpython: 200, node: 20, pyodide: 5 })) {
  const language = LANGUAGES[backend];
  const others = descendants(process.pid);
  const runtime = await createRuntime({ language, backend, pythonBin, retainState: true });
  const ours = runner(runtime, { stateOwner: {} })(workloads.oneCall[language]);
  await compare(
    `${backend}: a small program with one call`,
    { ours, 'one socket round trip': roundTrip },
    { expected: 1, burst: 500, pauseMs: 300 },
  );

  const owners = Array.from({ length: count }, () => ({}));
  for (const stateOwner of owners) await runner(runtime, { stateOwner })(workloads.tenCalls[language])();
  const workers = descendants(process.pid).filter((pid) => !others.includes(pid) && descendants(pid).length === 0);
  idle.push([backend, count, figure(kilobytes(workers, 'smaps_rollup', 'Private_\\w+') / 1024 / workers.length)]);
  await runtime.dispose();
}

heading('Idle retained environments', ['backend', 'environments', 'private MB each']);
for (const cells of idle) row(...cells);
process.exit();
