import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { atMost, type Deferred, deferred, ignore } from '../../core/async.js';
import { messageOf } from '../../core/errors.js';
import { describeExit } from '../../core/process/group.js';
import { onLines } from '../../core/process/lines.js';
import { Kind, packFrame } from '../../core/protocol/frames.js';
import { BASE_ENVIRONMENT } from './environment.js';
import type { Launcher } from './types.js';
import { pythonWorker } from './worker-files.js';

const START_LIMIT_MS = 120_000;

export interface ForkSettings {
  python: string;
  root: string;
  /** Whether its workers run Python. If not, they all execute a command. */
  runsPython: boolean;
  preload: readonly string[];
  packages: readonly string[];
}

/** All that the parent learns of a worker: which system calls it needs, and the tokens that its sockets open with. */
interface ForkRequest {
  network: boolean;
  executes: boolean;
  tokens: string[];
}

interface Child {
  pid: Promise<number>;
  /** Resolves to words that follow "The worker". */
  exited: Promise<string>;
  signal(name: NodeJS.Signals): void;
}

interface Answer {
  id: number;
  pid?: number;
  code?: number;
  ended?: string;
}

/** The CPython process that forks workers, which is `python-worker/sandbox/fork_server.py`. */
export interface ForkServer extends Pick<Launcher, 'sandbox' | 'dispose'> {
  version: string;
  isAlive(): boolean;
  fork(request: ForkRequest): Child;
}

/** Its workers connect to `address`. */
export async function startForkServer({ python, ...rest }: ForkSettings, address: string): Promise<ForkServer> {
  const settings = JSON.stringify({ ...rest, address });
  // Installed packages can run code as Python starts, and only programs in Python have any use for them.
  const site = rest.runsPython ? '-s' : '-S';
  // It ends its workers and itself when its standard input closes, however the host died.
  const child = spawn(python, [site, '-X', 'utf8', pythonWorker(rest.root), settings], {
    env: BASE_ENVIRONMENT,
    cwd: '/',
    detached: true,
  });
  await once(child, 'spawn').catch((error) => {
    throw new Error(`${python} did not start. ${messageOf(error)}`);
  });
  child.on('error', ignore).stdin.on('error', ignore);
  for (const handle of [child, child.stdin, child.stdout, child.stderr]) (handle as Socket).unref();
  let errors = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    errors = (errors + text).slice(-2000);
  });

  const workers = new Map<number, { pid: Deferred<number>; exited: Deferred<string> }>();
  const hello = deferred<{ version: string } & Launcher['sandbox']>();
  let alive = true;
  let lastId = 0;

  function hear({ id, pid, code = 0, ended }: Answer): void {
    const worker = workers.get(id);
    if (pid !== undefined) {
      worker?.pid.resolve(pid);
      return;
    }
    workers.delete(id);
    const signal = Object.entries(constants.signals).find(([, number]) => number === -code)?.[0];
    worker?.exited.resolve(ended ?? describeExit(code, signal));
  }

  onLines(child.stdout, (line) => {
    const start = line.lastIndexOf('\0{"');
    if (start < 0) return;
    const answer = JSON.parse(line.slice(start + 1));
    if ('version' in answer) hello.resolve(answer);
    else hear(answer);
  });
  child.once('exit', () => {
    alive = false;
    for (const id of workers.keys()) hear({ id, ended: 'was lost with its parent process' });
  });
  const gone = new Promise((resolve) => child.once('close', resolve)).then(() =>
    hello.reject(new Error(`${python} did not start. ${errors.trim().split('\n').at(-1)}`)),
  );
  const limit = setTimeout(() => child.kill('SIGKILL'), START_LIMIT_MS);
  const { version, ...sandbox } = await hello.promise.finally(() => clearTimeout(limit));

  function fork(request: ForkRequest): Child {
    const id = ++lastId;
    const worker = { pid: deferred<number>(), exited: deferred<string>() };
    workers.set(id, worker);
    child.stdin.write(packFrame(Kind.fork, id, 0, JSON.stringify(request)));
    return {
      pid: worker.pid.promise,
      exited: worker.exited.promise,
      // The parent sends the signals: only it knows that the process id has not been reused.
      signal: (name) => void (workers.has(id) && child.stdin.write(packFrame(Kind.kill, id, constants.signals[name]))),
    };
  }

  return {
    version,
    sandbox,
    fork,
    isAlive: () => alive,
    async dispose() {
      child.stdin.end();
      await atMost(5000, gone);
      child.kill('SIGKILL');
    },
  };
}
