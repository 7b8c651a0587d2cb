import { atMost, type Deferred, deferred } from '../../core/async.js';
import type { Tool } from '../../tools/define.js';
import type { AdditionalContext } from '../../types.js';
import type { GroupJournal } from '../durable/group-journal.js';
import type { Run } from '../run.js';
import { Call, type Caller } from './call.js';
import { CallFailure, failure, failureFrom, NOT_DISPATCHED, type Outcome } from './outcome.js';
import { runPipeline } from './pipeline.js';
import { type Job, Scheduler } from './scheduler.js';
import { withoutAttachments } from './snapshot.js';
import { endSpan, inSpan } from './spans.js';

const PAUSED = failure('PAUSED', 'The batch is paused.');
const IN_DOUBT = new CallFailure(
  'OUTCOME_UNKNOWN',
  'Outcome unknown (check before repeating): the host stopped while this call was under way.',
);

/** The batch or the run whose calls these are. */
export interface GroupOwner {
  caller: Caller;
  /** Set for a program's calls, which are the ones that emit events. */
  run?: Run;
  /** The call that waits for these. */
  outer: Call | undefined;
  /** Set in a durable batch. */
  journal?: GroupJournal;
  /** Its calls only seek permission for a run's files. They have no result to rule on, and emit no events. */
  isForFiles?: boolean;
  maxParallel: number;
  admits(tool: Tool): boolean;
  /** How to call a tool, for the error of a call that got it wrong. */
  usage(tool: Tool): string;
}

/** The calls of one batch or of one program: scheduled, each settled once, and all awaited. */
export class CallGroup {
  readonly caller: Caller;
  readonly run: Run | undefined;
  /** Whether a call ended the model's turn. */
  concluded = false;
  readonly #scheduler: Scheduler;
  readonly #queued = new Map<Call, Job>();
  readonly #running = new Map<Call, (outcome: Outcome) => void>();
  readonly #deferring = new Set<Call>();
  #drained: Deferred<void> | undefined;
  #submitted: number;
  #asking = 0;
  #waitsForPerson = false;

  constructor(readonly owner: GroupOwner) {
    this.caller = owner.caller;
    this.run = owner.run;
    this.#submitted = owner.journal?.record.calls.length ?? 0;
    this.#scheduler = new Scheduler(owner.maxParallel);
  }

  /** Deferred context, sorted as its calls were submitted. */
  get contexts(): AdditionalContext[] {
    return [...this.#deferring].sort((a, b) => a.index - b.index).flatMap((call) => call.contexts);
  }

  get queued(): Call[] {
    return [...this.#queued.keys()];
  }

  get running(): Call[] {
    return [...this.#running.keys()];
  }

  defer(call: Call, context: AdditionalContext): void {
    call.contexts.push(context);
    this.#deferring.add(call);
  }

  /** Queues a call. `onSettled` is called once, and at once if the group is closed. */
  submit(
    tool: Tool,
    id: string,
    args: unknown,
    onSettled: (outcome: Outcome, call: Call) => void,
    isRaw = false,
  ): Call {
    const { journal } = this.owner;
    const recorded = journal?.replay.match(tool.name, isRaw, withoutAttachments(args));
    const call = new Call(this, tool, id, recorded?.index ?? this.#submitted++, args, isRaw);
    const settle = (outcome: Outcome): void => {
      call.isSettled = true;
      call.concluded ||= call.concludes && outcome.error === undefined;
      this.concluded ||= call.concluded;
      if (call.contexts.length > 0) this.#deferring.add(call);
      if (!recorded?.ended) journal?.ended(call, outcome);
      onSettled(outcome, call);
      this.caller.pass?.changed();
    };
    const job: Job = {
      overlaps: tool.isConcurrencySafe === true,
      drop: () =>
        void (this.#queued.delete(call) && settle(failureFrom(call.status === 'unknown' ? IN_DOUBT : NOT_DISPATCHED))),
      start: (done) => this.#start(call, settle, done),
    };
    if (!recorded?.ended) this.#queued.set(call, job);
    if (journal) journal.admit(call, recorded, () => this.#scheduler.submit(job), settle);
    else this.#scheduler.submit(job);
    this.caller.pass?.changed();
    return call;
  }

  #start(call: Call, settle: (outcome: Outcome) => void, done: () => void): void {
    const { events, pass } = this.caller;
    const run = this.owner.isForFiles ? undefined : this.run;
    const end = (outcome: Outcome): void => {
      if (!this.#running.delete(call)) return;
      if (call.approvals > 0) this.#asking--;
      if (run) events.callSettled(run, call, pass?.isAbandoned ? PAUSED : outcome);
      endSpan(call, outcome);
      settle(outcome);
      done();
      this.#reviewWait();
      if (this.#running.size === 0) this.#drained?.resolve();
    };
    this.#queued.delete(call);
    this.#running.set(call, end);
    this.#reviewWait();
    call.startedAt = performance.now();
    if (run) events.callStarted(run, call);
    inSpan(call, runPipeline).then(end, (error) => end(failureFrom(error)));
  }

  /** While paused, queued calls stay queued. */
  setPaused(paused: boolean): void {
    this.#scheduler.setPaused(paused);
  }

  /** If the call's tool has not started, it never will. */
  withdraw(call: Call): void {
    const job = this.#queued.get(call);
    call.stop();
    if (job) this.#scheduler.withdraw(job);
  }

  /** Counts an approval that a running call starts to wait for, or with -1, has stopped waiting for. */
  countApproval(call: Call, change: 1 | -1): void {
    if (call.isSettled) return;
    this.#asking += Math.sign(call.approvals + change) - Math.sign(call.approvals);
    call.approvals += change;
    this.#reviewWait();
  }

  /** No further tool starts, and running calls without effects are aborted. */
  close(): void {
    this.#scheduler.close();
    this.owner.journal?.close();
    for (const call of this.#running.keys()) call.stop();
  }

  abort(): void {
    this.#scheduler.close();
    this.owner.journal?.close();
    for (const call of this.#running.keys()) call.abort();
  }

  /** Resolves when no call is running, or after `ms`. */
  async drained(ms: number): Promise<void> {
    if (this.#running.size === 0) return;
    this.#drained ??= deferred();
    await atMost(ms, this.#drained.promise);
  }

  /** Aborts everything, and gives up on whatever has not settled within the grace. */
  async finish(graceMs: number): Promise<void> {
    this.abort();
    await this.drained(graceMs);
    const message = `Outcome unknown: the call did not settle within ${graceMs} ms of being cancelled. It may yet take effect.`;
    for (const settle of this.#running.values()) settle(failure('OUTCOME_UNKNOWN', message));
  }

  /** While every running call waits for a person, so does the program, and so does the call that holds it. */
  #reviewWait(): void {
    const waits = this.#asking > 0 && this.#asking === this.#running.size;
    if (waits === this.#waitsForPerson) return;
    this.#waitsForPerson = waits;
    const { outer } = this.owner;
    this.run?.holdClock(waits);
    outer?.group.countApproval(outer, waits ? 1 : -1);
  }
}
