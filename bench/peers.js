import { execFileSync } from 'node:child_process';
import { Context } from '@deepseek-ai/cordis';
import { functions } from './workloads.js';

/** Both sides get the same real interpreter, and no shim. */
export const pythonBin = execFileSync(process.env.PYTHON ?? 'python3', ['-c', 'import sys; print(sys.executable)'], {
  encoding: 'utf8',
}).trim();

async function mount(name, config) {
  const ctx = new Context();
  await ctx.plugin((await import(name)).default, config);
  return ctx;
}

export async function harnessPython() {
  return (await mount('@deepseek-ai/dsh-experimental-ptc-runtime-python', { pythonBin, maxLogBytes: 2 ** 20 }))
    .ptcRuntime;
}

export async function harnessTypeScript() {
  const { codeRuntime } = await mount('@deepseek-ai/dsh-code-runtime-worker-thread', {});
  return { resolve: (request) => request, run: (request) => codeRuntime.run(request) };
}

/** Monty has no objects of functions, and its last expression is its value. Its dicts arrive as maps. */
export async function monty() {
  const { Monty, runMontyAsync } = await import('@pydantic/monty');
  const externalFunctions = Object.fromEntries(
    Object.entries(functions).map(([name, call]) => [name, (argument) => call(Object.fromEntries(argument))]),
  );
  return (program) => {
    const source = program.replaceAll('await tools.', '').replace(/^return /m, '');
    return () => runMontyAsync(new Monty(source), { externalFunctions });
  };
}
