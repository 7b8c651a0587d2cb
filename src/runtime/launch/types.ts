import type { Socket } from 'node:net';
import type { Enforcement } from '../../core/runtime.js';

/** Everything that decides what one worker process can reach. */
export interface LaunchPlan {
  /** The executable and its arguments. Without one, the worker is a fork of the CPython parent. */
  command?: string[];
  cwd: string;
  env: Record<string, string>;
  confined: boolean;
  read: string[];
  write: string[];
  /** Other names of folders that it may read, each with its real path. */
  links: Readonly<Record<string, string>>;
  /** Shared libraries that the command needs. */
  libraries?: string[];
  network: boolean;
  /** Whether it keeps root's right to use files that are another user's. Its sandbox still holds. */
  overridesOwner: boolean;
  dataBytes: number;
  fileBytes?: number;
}

export interface WorkerProcess {
  pid: number;
  /** Frames go out on one and come in on the other. They may be one socket. */
  toWorker: Socket;
  fromWorker: Socket;
  outputs: Socket[];
  /** Resolves when the process is gone, to words that follow "The worker". */
  exited: Promise<string>;
  kill(): void;
  /** Stops all its threads, or lets them go on. Windows cannot. */
  setPaused(paused: boolean): void;
}

export interface Launcher {
  /** How well it holds a confined worker, or why it cannot. */
  sandbox: { enforcement: Enforcement } | { missing: string };
  launch(plan: LaunchPlan): Promise<WorkerProcess>;
  dispose(): Promise<void>;
}
