import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, type Deferred, deferred, ignore } from '../../core/async.js';
import { messageOf } from '../../core/errors.js';
import { describeExit } from '../../core/process/group.js';
import { onLines } from '../../core/process/lines.js';
import { Kind, packFrame } from '../../core/protocol/frames.js';
import { BASE_ENVIRONMENT } from './environment.js';
import { openRendezvous, type Rendezvous } from './rendezvous.js';
import { Shortage } from './shortage.js';
import type { Launcher, LaunchPlan, WorkerProcess } from './types.js';
import { pythonWorker } from './worker-files.js';

const START_LIMIT_MS = 120_000;
// Counted in turns of the event loop, so that a host that was busy is not taken for one that is full.
const ACCEPT_TURNS = 200;
const ACCEPT_TURN_MS = 5;
const DROPPED = new Shortage("a worker's connection could not be accepted");

interface ForkSettings {
  python: string;
  root: string;
  preload: readonly string[];
  packages: readonly string[];
}

interface Answer {
  id: number;
  pid?: number;
  code?: number;
  ended?: string;
}

interface ForkServer extends Launcher {
  version: string;
  isAlive(): boolean;
}

/** Launches workers through one CPython parent, which is replaced if it dies. */
export async function forkLauncher(settings: ForkSettings): Promise<Launcher & { version: string }> {
  const rendezvous = await openRendezvous(settings.root);
  let server = await startServer(settings, rendezvous).catch((error) => {
    rendezvous.close();
    throw error;
  });
  let restarting: Promise<void> | undefined;
  async function restart(): Promise<void> {
    server = await startServer(settings, rendezvous).finally(() => {
      restarting = undefined;
    });
  }
  return {
    version: server.version,
    sandbox: server.sandbox,
    async launch(plan) {
      if (!server.isAlive()) {
        restarting ??= restart();
        await restarting;
      }
      return server.launch(plan);
    },
    async dispose() {
      await restarting?.catch(ignore);
      await server.dispose();
      rendezvous.close();
    },
  };
}

async function startServer(
  { python, root, preload, packages }: ForkSettings,
  rendezvous: Rendezvous,
): Promise<ForkServer> {
  const settings = JSON.stringify({ root, preload, packages, address: rendezvous.address });
  // It ends its workers and itself when its standard input closes, however the host died.
  const child = spawn(python, ['-s', '-X', 'utf8', pythonWorker(root), settings], {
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

  async function launch(plan: LaunchPlan): Promise<WorkerProcess> {
    const id = ++lastId;
    const worker = { pid: deferred<number>(), exited: deferred<string>() };
    const ends = [rendezvous.expect(), rendezvous.expect()] as const;
    workers.set(id, worker);
    const request = { network: plan.network, executes: 'command' in plan, tokens: ends.map((end) => end.token) };
    child.stdin.write(packFrame(Kind.fork, id, 0, JSON.stringify(request)));
    // The plan goes to the child alone: what the parent has read, all its later children could.
    ends[0].socket.then((control) => control.write(packFrame(Kind.fork, id, 0, JSON.stringify(plan))));
    const exited = worker.exited.promise;
    const connected = Promise.all([worker.pid.promise, ends[0].socket, ends[1].socket]);
    // The parent sends the signals: only it knows that the process id has not been reused.
    const signal = (name: NodeJS.Signals): void =>
      void (workers.has(id) && child.stdin.write(packFrame(Kind.kill, id, constants.signals[name])));
    const lost = exited.then(async (how) => {
      // A worker that failed at once has still connected, and says why there.
      if (how.startsWith('exited')) await atMost(1000, connected);
      return how.startsWith('exited') ? DROPPED : new Error(`it ${how}`);
    });
    let isSettled = false;
    // The parent connects before it forks, and a Node with no descriptor left closes a connection in silence.
    const dropped = worker.pid.promise.then(async () => {
      for (let turn = 0; turn < ACCEPT_TURNS && !isSettled; turn++) await sleep(ACCEPT_TURN_MS, 0, { ref: false });
      return DROPPED;
    });
    const started = await Promise.race([connected, lost, dropped]);
    isSettled = true;
    if (!Array.isArray(started)) {
      signal('SIGKILL');
      for (const end of ends) end.forget();
      for (const end of ends) end.socket.then((socket) => socket.destroy());
      throw started;
    }
    const [pid, control, output] = started;
    const kill = (): void => signal('SIGKILL');
    const setPaused = (paused: boolean): void => signal(paused ? 'SIGSTOP' : 'SIGCONT');
    return { pid, toWorker: control, fromWorker: control, outputs: [output], exited, kill, setPaused };
  }

  return {
    version,
    sandbox,
    launch,
    isAlive: () => alive,
    async dispose() {
      child.stdin.end();
      await atMost(5000, gone);
      child.kill('SIGKILL');
    },
  };
}
