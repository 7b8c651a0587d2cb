// A run is one program, from the call that holds it to its result. It waits for its agent's turn, asks
// for a wider sandbox if the model did, hands the program to the runtime, and settles the program's calls.

import { randomUUID } from 'node:crypto';
import { deferred, onAbort } from '../core/async.js';
import type { Content } from '../core/content.js';
import { WorkspaceError } from '../core/errors.js';
import type { PtcRunResult, RunControl, RunOptions } from '../core/runtime.js';
import type { RunCodeArguments } from '../prompt/run-code-schema.js';
import { RUN_CODE, type ToolContext } from '../tools/define.js';
import type { RunError } from '../types.js';
import type { Agent } from './agent.js';
import { ProgramBindings } from './bindings.js';
import { CallLog } from './call-log.js';
import type { Denials } from './calls/approval.js';
import type { Call, Caller } from './calls/call.js';
import type { CallGroup } from './calls/group.js';
import { CallFailure } from './calls/outcome.js';
import { checkCalls } from './check.js';
import { ProgramJournal } from './durable/program-journal.js';
import { takeSharedTurn } from './durable/shared-turn.js';
import { prepareDurably, recordVariables } from './durable/variables.js';
import { escalate } from './escalation.js';
import { handOver } from './files.js';
import { contentOf, summarize } from './report.js';
import type { RunSummary } from './results.js';
import { type RunSetting, settingOf, warnOfWorkspace } from './setting.js';
import { failureAfter, failureBefore, OBSTACLES, type StopReason } from './stop-reasons.js';
import type { Toolbox } from './toolbox.js';
import { takeTurn } from './turn.js';

// A call with effects that outlives its program is better finished than left in doubt.
const FINISH_EFFECTS_MS = 1000;
const NO_VARIABLES = 'Note: a program that waits for this one is using the retained variables, so this one had none.';

export class Run {
  /** The same in each pass of a durable run. */
  readonly id: string;
  /** Its position in its batch. */
  readonly path: string;
  readonly journal: ProgramJournal | undefined;
  /** Its calls, once it has a program. */
  group: CallGroup | undefined;
  readonly submittedAt = performance.now();
  readonly callId: string;
  readonly caller: Caller;
  readonly agent: Agent;
  /** The runs that wait for this one, nearest first. */
  readonly ancestors: Run[] = [];
  readonly log = new CallLog();
  readonly denials: Denials;
  /** Lines for the model, whatever the outcome. */
  readonly notes: string[] = [];
  /** For the user. The summary holds this same list, which output policy may still empty. */
  readonly files = this.log.files;
  stopReason: StopReason | undefined;
  /** Set when it has ended. */
  summary: RunSummary | undefined;
  readonly #stop = new AbortController();
  readonly #ended = deferred();
  /** A later pass has to take the path that the first took, even if the tools have changed. */
  readonly #isChecked: boolean;
  #control: RunControl | undefined;
  #releaseClock: (() => void) | undefined;

  constructor(
    readonly toolbox: Toolbox,
    /** The call that holds the program. */
    readonly call: Call,
    readonly args: RunCodeArguments,
    private readonly context: ToolContext,
  ) {
    const { caller, run: parent } = call.group;
    this.path = `${call.path}-${call.programs.length}`;
    this.journal = caller.pass && new ProgramJournal(caller.pass, this);
    this.id = this.journal?.started?.runId ?? randomUUID();
    this.notes.push(...(this.journal?.started?.notes ?? []));
    this.#isChecked = toolbox.config.check && !this.journal?.started;
    this.callId = context.callId;
    this.caller = toolbox.name === RUN_CODE ? caller : { ...caller, hooks: [toolbox.ctx, ...caller.hooks] };
    this.agent = caller.agent;
    this.denials = parent?.denials ?? new Map();
    for (let outer: Call | undefined = call; outer && !outer.isSettled; outer = outer.group.owner.outer) {
      if (outer.group.run) this.ancestors.push(outer.group.run);
    }
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  /** Resolves to what the model reads, or rejects with a CallFailure. */
  async execute(): Promise<Content[]> {
    const { agent, caller, call, journal } = this;
    call.programs.push(this);
    agent.addRun(this);
    if (journal) journal.pass.programs.add(journal);
    caller.events.runStarted(this);
    const stopListening = onAbort(this.context.signal, () => this.stop({ kind: 'cancelled' }));
    let refusal: unknown;
    const summary = await this.#runInTurn().catch((error) => {
      refusal = error;
      if (error instanceof WorkspaceError) warnOfWorkspace(error);
      return this.#summarize({ output: [], logs: [] }, failureBefore(this.stopReason, error));
    });
    this.summary = summary;
    stopListening();
    agent.removeRun(this);
    journal?.pass.programs.delete(journal);
    caller.events.runEnded(this, summary);
    this.#ended.resolve();
    if (refusal instanceof CallFailure && !journal?.started && this.stopReason === undefined) throw refusal;
    return contentOf(this, summary, refusal instanceof WorkspaceError);
  }

  /** The first reason wins. Resolves when the run has ended and its calls have settled. */
  stop(reason: StopReason): Promise<void> {
    this.stopReason ??= reason;
    this.#stop.abort();
    return this.#ended.promise;
  }

  /** While the program only waits for a person, its deadline stands still. */
  holdClock(held: boolean): void {
    this.#releaseClock?.();
    this.#releaseClock = held ? this.#control?.holdClock() : undefined;
  }

  async #runInTurn(): Promise<RunSummary> {
    const endTurn = await takeTurn(this);
    let endSharedTurn: (() => Promise<void>) | undefined;
    try {
      if (this.agent.resetFailed) {
        throw new Error('the environment could not be reset. No program can run until the host resets it.');
      }
      const escalation = await escalate(this);
      this.signal.throwIfAborted();
      const retains = this.toolbox.ctx.ptcRuntime.retainsState && escalation === undefined;
      if (retains && !endTurn) this.notes.push(NO_VARIABLES);
      const owner = retains && endTurn ? this.agent.ownerIn(this.toolbox) : undefined;
      const setting = await settingOf(this, escalation, owner);
      // A nested run does not wait, since the holder may be waiting for it.
      if (this.journal && owner && this.ancestors.length === 0)
        endSharedTurn = await takeSharedTurn(this, this.journal.pass).catch(this.journal.pass.fail);
      if (this.journal && !(await prepareDurably(this, this.journal, setting))) this.stop(OBSTACLES.lost);
      this.signal.throwIfAborted();
      return await this.#runProgram(setting);
    } finally {
      if (endSharedTurn) await endSharedTurn();
      endTurn?.();
    }
  }

  async #runProgram(setting: RunSetting): Promise<RunSummary> {
    const { ptcRuntime } = this.toolbox.ctx;
    const { journal, args, signal } = this;
    const { stateOwner } = setting;
    const bindings = new ProgramBindings(this, this.log, journal?.calls);
    const { group } = bindings;
    const request = { program: args.code, timeoutMs: args.timeoutMs, bindings: bindings.namespaces, signal };
    const spec = ptcRuntime.resolve({ ...setting, ...request });
    this.group = group;
    bindings.setAllowance(spec.timeoutMs);
    onAbort(this.signal, () => group.abort());
    const observer: RunOptions = {
      agent: this.caller.agentId === undefined ? undefined : this.agent,
      recording: journal?.recording(),
      check: this.#isChecked ? checkCalls(this) : undefined,
      started: (control) => {
        this.#control = control;
        journal?.follow(control);
      },
      output: (text) => this.caller.events.runPrinted(this, journal?.unseen(text) ?? text),
      ...bindings.observer,
    };
    let result: PtcRunResult;
    try {
      result = await ptcRuntime.run(spec, observer);
      if (journal?.calls.isReplaying && !isCutShort(result)) this.stop(OBSTACLES.diverged);
      if (stateOwner && this.stopReason && !['cancelled', 'cleared'].includes(this.stopReason.kind))
        await ptcRuntime.release(stateOwner);
      group.close();
      if (result.error?.kind !== 'timeout') await group.drained(FINISH_EFFECTS_MS);
    } finally {
      await group.finish(this.toolbox.config.cancelGraceMs);
      this.#passUp(group);
    }
    if (journal && stateOwner && !journal.pass.isAbandoned && !result.refused)
      await recordVariables(this, journal, stateOwner, result).catch(journal.pass.fail);
    return this.#summarize(
      await handOver(this, result),
      failureAfter(this.stopReason, result.error, stateOwner !== undefined),
    );
  }

  #summarize(result: PtcRunResult, failure: RunError | undefined): RunSummary {
    for (const entry of this.journal?.calls.unlogged(this.callId) ?? []) this.log.entries.push(entry);
    return summarize(this, result, failure);
  }

  #passUp({ contexts, concluded }: CallGroup): void {
    const { group } = this.call;
    for (const context of contexts) group.defer(this.call, context);
    this.call.concluded ||= concluded;
  }
}

/** Whether something other than the program itself ended it. */
function isCutShort({ error }: PtcRunResult): boolean {
  return error !== undefined && error.kind !== 'exception' && error.kind !== 'invalid-output';
}
