import { equal } from 'node:assert/strict';
import { createRuntime, PtcExecutor } from '../../dist/index.js';
import { hostileValues } from '../hostile-values.js';
import { figure, heading, median, row } from '../measure.js';
import { callsOf } from '../shared.js';

const SCALED = ['wrong_items', 'wrong_items_zod', 'long_text', 'unique_rows'];
const ptcRuntime = await createRuntime({ language: 'python' });
const executor = new PtcExecutor({ ptcRuntime, tools: hostileValues.map(({ tool }) => tool) });
const chosen = hostileValues.filter(({ name }) => new RegExp(process.env.ONLY ?? '').test(name));
const processorMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;

/** The longest gap between two ticks of a 1 ms timer, and the host's processor time, while a case runs. */
async function measure({ name, program, expected }, bytes) {
  globalThis.gc();
  let [last, stallMs] = [performance.now(), 0];
  const tick = () => {
    stallMs = Math.max(stallMs, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick, 1);
  const before = processorMs();
  const calls = callsOf(program(bytes));
  const [result] = (await executor.execute({ calls })).results;
  tick();
  clearInterval(timer);
  equal(result.run.value, expected, `${name}: ${result.content[0]?.text}`);
  return { stallMs, hostMs: processorMs() - before };
}

executor.prompt();
heading('Validating 2 MB, three times', [
  'case',
  'answer',
  'longest stall, ms: median',
  'worst',
  'host processor, ms: median',
]);
for (const each of chosen) {
  const runs = [await measure(each, 2e6), await measure(each, 2e6), await measure(each, 2e6)];
  const [stalls, times] = ['stallMs', 'hostMs'].map((key) => runs.map((run) => run[key]));
  row(each.name, each.expected, figure(median(stalls)), figure(Math.max(...stalls)), figure(median(times)));
}

heading('Ten times the value, in ms of host processor', ['case', '6 MB', '60 MB', 'ratio']);
for (const each of process.env.ONLY ? chosen : chosen.filter(({ name }) => SCALED.includes(name))) {
  // The JSON of rows with longer ids is a little over its nominal size, and must stay under the 64 MiB limit.
  const [small, large] = [(await measure(each, 5.9e6)).hostMs, (await measure(each, 59e6)).hostMs];
  row(each.name, figure(small), figure(large), `${figure(large / small)}x`);
}
process.exit();
