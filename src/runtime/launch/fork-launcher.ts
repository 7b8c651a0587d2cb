import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, ignore } from '../../core/async.js';
import { Kind, packFrame } from '../../core/protocol/frames.js';
import { type ForkServer, type ForkSettings, startForkServer } from './fork-server.js';
import { openRendezvous, type Rendezvous } from './rendezvous.js';
import { Shortage } from './shortage.js';
import type { Launcher, LaunchPlan, WorkerProcess } from './types.js';

// Counted in turns of the event loop, so that a host that was busy is not taken for one that is full.
const ACCEPT_TURNS = 200;
const ACCEPT_TURN_MS = 5;
const DROPPED = new Shortage("a worker's connection could not be accepted");

export interface ForkLauncher extends Launcher {
  /** Of CPython. */
  version: string;
}

/** Launches workers through one CPython parent, which is replaced if it dies. */
export async function forkLauncher(settings: ForkSettings): Promise<ForkLauncher> {
  const rendezvous = await openRendezvous(settings.root);
  let server = await startForkServer(settings, rendezvous.address).catch((error) => {
    rendezvous.close();
    throw error;
  });
  let restarting: Promise<void> | undefined;
  async function restart(): Promise<void> {
    server = await startForkServer(settings, rendezvous.address).finally(() => {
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
      return launch(plan, server, rendezvous);
    },
    async dispose() {
      await restarting?.catch(ignore);
      await server.dispose();
      rendezvous.close();
    },
  };
}

async function launch(plan: LaunchPlan, server: ForkServer, rendezvous: Rendezvous): Promise<WorkerProcess> {
  const ends = [rendezvous.expect(), rendezvous.expect()] as const;
  const tokens = ends.map((end) => end.token);
  const { pid: forked, exited, signal } = server.fork({ network: plan.network, executes: 'command' in plan, tokens });
  // The plan goes to the child alone: what the parent has read, all its later children could.
  ends[0].socket.then((control) => control.write(packFrame(Kind.fork, 0, 0, JSON.stringify(plan))));
  const connected = Promise.all([forked, ends[0].socket, ends[1].socket]);
  const lost = exited.then(async (how) => {
    // A worker that failed at once has still connected, and says why there.
    if (how.startsWith('exited')) await atMost(1000, connected);
    return how.startsWith('exited') ? DROPPED : new Error(`it ${how}`);
  });
  let isSettled = false;
  // The parent connects before it forks, and a Node with no descriptor left closes a connection in silence.
  const dropped = forked.then(async () => {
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
