import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Recording, RunControl } from '../../core/runtime.js';
import type { Run } from '../run.js';
import { OBSTACLES } from '../stop-reasons.js';
import type { Entry, History, ProgramStarted } from './entries.js';
import { GroupJournal } from './group-journal.js';
import type { Pass } from './pass.js';

// A program may be idle for a moment while its threads or its file reads are not.
const MIN_STUCK_MS = 500;
const MAX_STUCK_MS = 5000;

/** One run's part of the journal: how it began, its calls, and how far it has got. */
export class ProgramJournal {
  readonly calls: GroupJournal;
  /** Set once the program is about to start, in this pass or an earlier one. */
  started: ProgramStarted | undefined;
  /** Whether the agent's variables were cleared while it was paused, so that those it leaves must go too. */
  outlivedVariables = false;
  #control: RunControl | undefined;
  #printedChars = 0;

  constructor(
    readonly pass: Pass,
    readonly run: Run,
  ) {
    this.calls = new GroupJournal(pass.records, run.path, pass.journal, (obstacle) => {
      if (obstacle) run.stop(OBSTACLES[obstacle]);
      else this.#control?.setSpentMs(this.calls.record.spentMs);
    });
    this.started = this.calls.record.program;
  }

  get isRepeatable(): boolean {
    return this.started?.isRepeatable !== false && !this.pass.journal.hasOverflowed;
  }

  /** Records the program, unless an earlier pass did. One that cannot be repeated is stored before it starts. */
  async begin(isRepeatable: boolean, history: History | undefined): Promise<void> {
    if (this.started) return;
    const { path, id: runId, args, notes } = this.run;
    const { code, timeoutMs } = args;
    const seed = randomBytes(32).toString('hex');
    this.started = { kind: 'program', path, runId, code, timeoutMs, seed, isRepeatable, history, notes: [...notes] };
    this.pass.journal.add(this.started, code.length);
    if (!isRepeatable) await this.pass.journal.flush();
  }

  /** A program that is never run twice keeps the real clock and real random numbers. */
  recording(): Recording | undefined {
    return this.started?.isRepeatable ? this.calls.recording(this.started.seed) : undefined;
  }

  /** The program has a worker. */
  follow(control: RunControl): void {
    this.#control = control;
    if (this.calls.isReplaying)
      watchReplay(this.calls, control).then((isStuck) => void (isStuck && this.run.stop(OBSTACLES.diverged)));
    else control.setSpentMs(this.calls.record.spentMs);
  }

  idle(): Promise<void> | undefined {
    return this.#control?.idle();
  }

  /** The part of some printed text that no earlier pass has given to listeners. */
  unseen(text: string): string {
    const seenChars = Math.max(0, this.calls.record.printedChars - this.#printedChars);
    this.#printedChars += text.length;
    return text.slice(seenChars);
  }

  progress(): Entry[] {
    const { path, record, isReplaying } = this.calls;
    if (this.#control === undefined || isReplaying) return [];
    const printedChars = Math.max(this.#printedChars, record.printedChars);
    return [{ kind: 'progress', path, spentMs: this.#control.spentMs(), printedChars }];
  }
}

/** Resolves to true if the program waits without having made the calls that are on record. */
export async function watchReplay(calls: GroupJournal, control: RunControl): Promise<boolean> {
  const patienceMs = Math.min(MIN_STUCK_MS + calls.record.spentMs, MAX_STUCK_MS);
  for (let steps = -1; !calls.replay.hasCaughtUp; ) {
    if (steps === calls.replay.steps) return true;
    await control.idle();
    steps = calls.replay.steps;
    await sleep(patienceMs, undefined, { ref: false });
    await control.idle();
  }
  return false;
}
