// Not execa, which takes longer to load than Python does to answer.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

export const DEFAULT_PYTHON = 'python3';

/** There is no usable CPython, which some backends can do without. */
export class NoPythonError extends Error {}

type Probe = Partial<Record<'stdout' | 'stderr' | 'code' | 'message', string>>;

const PROBE = 'import sys; print("%d.%d" % sys.version_info[:2]); print(sys.executable)';

/** Each answer is used once, since an interpreter may be replaced. */
const askedAhead = new Map<string, Promise<Probe>>();

/** Asks now what the next runtime would ask as it starts. Only on Linux does every backend need CPython. */
export function askAhead(pythonBin: string = DEFAULT_PYTHON): void {
  if (process.platform === 'linux') askedAhead.set(pythonBin, ask(pythonBin));
}

/** The real interpreter behind `pythonBin`, which may be a shim that needs the host's environment. */
export async function findPython(pythonBin: string): Promise<string> {
  const fix = 'Install CPython 3.10 or later and name it in pythonBin, or use the pyodide backend.';
  if (process.platform === 'win32')
    throw new NoPythonError('CPython workers need fork, which Windows lacks. Use the pyodide backend.');
  const asking = askedAhead.get(pythonBin) ?? ask(pythonBin);
  askedAhead.delete(pythonBin);
  const probe = await asking;
  const [, major, minor, executable] = /^(\d+)\.(\d+)\n(.+)$/.exec(probe.stdout?.trimEnd() ?? '') ?? [];
  if (executable === undefined) {
    const cause =
      probe.code === 'ENOENT'
        ? 'was not found'
        : `did not run as Python (${probe.stderr?.trim() || probe.message?.trim() || 'no answer'})`;
    throw new NoPythonError(`pythonBin ${JSON.stringify(pythonBin)} ${cause}. ${fix}`);
  }
  if (Number(major) * 100 + Number(minor) < 310) {
    throw new NoPythonError(`pythonBin ${JSON.stringify(pythonBin)} is Python ${major}.${minor}. ${fix}`);
  }
  return executable;
}

async function ask(pythonBin: string): Promise<Probe> {
  try {
    const answer = promisify(execFile)(pythonBin, ['-E', '-S', '-c', PROBE], { timeout: 20_000 });
    answer.child.stdin?.destroy();
    return await answer;
  } catch (error) {
    return error as Probe;
  }
}
