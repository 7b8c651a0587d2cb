import { execFileSync } from 'node:child_process';
import { Context } from '@deepseek-ai/cordis';

/** Both sides get the same real interpreter, and no shim. */
export const pythonBin = execFileSync(process.env.PYTHON ?? 'python3', ['-c', 'import sys; print(sys.executable)'], {
  encoding: 'utf8',
}).trim();

export async function upstreamPython() {
  const { default: plugin } = await import('@deepseek-ai/dsh-experimental-ptc-runtime-python');
  const ctx = new Context();
  await ctx.plugin(plugin, { pythonBin, maxLogBytes: 2 ** 20 });
  return ctx.ptcRuntime;
}
