import process from 'node:process';
import timers from 'node:timers';
import { leaveWorkingFolder } from '../working-folder.js';
import { Exit } from './report.js';

/** What a run does about an event of the process that no listener of its program has dealt with. */
interface Defaults {
  uncaughtException(error: unknown): void;
  /** Returns false to leave it to Node, which makes it an uncaught exception. */
  unhandledRejection(reason: unknown, promise: Promise<unknown>): boolean;
  rejectionHandled(promise: Promise<unknown>): void;
  beforeExit(): void;
}

const RUN_EVENTS = [
  'uncaughtException',
  'uncaughtExceptionMonitor',
  'unhandledRejection',
  'rejectionHandled',
  'beforeExit',
  'exit',
];

// Taken before it is replaced with one that follows runs.
const { setImmediate } = timers;
const events: NodeJS.EventEmitter = process;
const countResources = (): number => process.getActiveResourcesInfo().length;
let isExiting = false;
let lasting = new Set<unknown>();

/** The worker has no listeners of its own, since a program may count or remove them. */
export function setDefaults(defaults: Defaults): void {
  const emit = events.emit.bind(process);
  let isLastWord = false;

  /** A listener may start more work, and is then called again. */
  function beforeExit(code: unknown): void {
    // An idle stream is counted among these, though it gives the event loop no work.
    const idleCount = countResources();
    if (isLastWord || !emit('beforeExit', code)) {
      isLastWord = false;
      return defaults.beforeExit();
    }
    const wasIdle = countResources() <= idleCount;
    setImmediate(() => {
      isLastWord = wasIdle && countResources() <= idleCount;
    });
  }

  events.emit = (name, ...args) => {
    const [first, second] = args;
    if (name === 'uncaughtException') {
      try {
        if (!emit(name, ...args)) defaults.uncaughtException(first);
      } catch (error) {
        defaults.uncaughtException(error);
      }
      return true;
    }
    if (name === 'beforeExit') {
      beforeExit(first);
      return true;
    }
    const heard = emit(name, ...args);
    if (name === 'unhandledRejection') return heard || defaults.unhandledRejection(first, second);
    if (name === 'rejectionHandled') defaults.rejectionHandled(first);
    return heard;
  };
}

/** Calls the listeners for `exit`, and gives the failure that they cause. The initializer's wait for the process to end. */
export function emitExit(code: number, isLastRun: boolean): { thrown: unknown } | undefined {
  isExiting = true;
  process.exitCode = undefined;
  try {
    for (const listener of events.listeners('exit'))
      if (isLastRun || !lasting.has(listener)) listener.call(process, code);
  } catch (thrown) {
    if (!(thrown instanceof Exit)) return { thrown };
    process.exitCode = thrown.exitCode as number;
  } finally {
    isExiting = false;
    // The listeners were the last of the program's code.
    leaveWorkingFolder();
  }
  return Number(process.exitCode ?? 0) === 0 ? undefined : { thrown: new Exit(process.exitCode) };
}

/** In a listener for `exit`, `process.exit` only sets the code and stops the listeners. */
export function replaceExit(exit: (code: unknown) => void): void {
  process.exit = (code = process.exitCode) => {
    if (isExiting) throw new Exit(code);
    exit(code);
    throw new Error('The program has exited.');
  };
}

/** A finished run's listener would hide a later run's failure. Those of the initializer are meant for every run. */
export function dropListeners(isInitializer: boolean): void {
  if (isInitializer) lasting = new Set(RUN_EVENTS.flatMap((name) => events.listeners(name)));
  for (const name of RUN_EVENTS)
    for (const listener of events.listeners(name)) if (!lasting.has(listener)) events.off(name, listener as never);
}
