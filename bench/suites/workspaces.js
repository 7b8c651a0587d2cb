import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRuntime, PtcExecutor } from '../../dist/index.js';
import { compare, heading } from '../measure.js';
import { pythonBin } from '../peers.js';
import { callsOf } from '../shared.js';
import tools from '../tools.js';
import { workloads } from '../workloads.js';

const AGENTS = 50;
const root = mkdtempSync(join(tmpdir(), 'workspaces-'));
const folders = Array.from({ length: AGENTS }, () => mkdtempSync(join(root, 'agent-')));
const { expected, ...programs } = workloads.tenCalls;
// A program that names one of Node's globals has a process to itself.
const cases = [
  ['python', 'python', programs.python],
  ['typescript', 'typescript', programs.typescript],
  ['typescript that needs Node', 'typescript', `process.cwd();\n${programs.typescript}`],
];

/** Each call is the next agent's turn. Every agent has had two by the time that this resolves. */
async function inTurn(ptcRuntime, code, workingDirectory) {
  const executor = new PtcExecutor({ ptcRuntime, tools, workingDirectory });
  const calls = callsOf(code);
  let turns = 0;
  const next = async () => (await executor.execute({ agent: `${turns++ % AGENTS}`, calls })).results[0].run.value;
  while (turns < 2 * AGENTS) await next();
  return next;
}

heading(`${AGENTS} agents in turn, each with its own workspace`);
for (const [name, language, code] of cases) {
  const runtimes = await Promise.all([0, 1].map(() => createRuntime({ language, pythonBin })));
  const contenders = {
    ours: await inTurn(runtimes[0], code, (agent) => folders[agent]),
    'one shared workspace': await inTurn(runtimes[1], code, root),
  };
  await compare(`${name}, from idle`, contenders, { expected, rounds: 15, pauseMs: 100 });
  await compare(`${name}, back to back`, contenders, { expected, rounds: 3, burst: AGENTS / 2 });
  await Promise.all(runtimes.map((runtime) => runtime.dispose()));
}
rmSync(root, { recursive: true });
process.exit();
