import { execa } from 'execa';

/** Runs a command with only the given variables and `TZ`, and with standard error in its output, as a worker has it. */
export function runJoined(command, { cwd, env, timeoutMs, processorSeconds }) {
  const limit = processorSeconds ? `ulimit -t ${processorSeconds}; ` : '';
  return execa('/bin/sh', ['-c', `${limit}exec "$@" 2>&1`, 'sh', ...command], {
    cwd,
    env: { ...env, TZ: process.env.TZ },
    extendEnv: false,
    stdin: 'ignore',
    timeout: timeoutMs,
    killSignal: 'SIGKILL',
    reject: false,
  });
}
