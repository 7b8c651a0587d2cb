import { ignore, onAbort } from '../../core/async.js';
import { packValue } from '../../core/json/pack.js';
import type { Recording } from '../../core/runtime.js';
import { mayHaveEffects, type Tool } from '../../tools/define.js';
import type { LoggedCall } from '../call-log.js';
import { rememberDenial } from '../calls/approval.js';
import type { Call } from '../calls/call.js';
import { CallFailure, type Outcome } from '../calls/outcome.js';
import { runsProgram } from '../toolbox.js';
import { nestedRecordedLog, recordedLog, restoreEnded, toEnded } from './endings.js';
import type { GroupRecord, RecordedCall, Records } from './entries.js';
import type { Journal } from './journal.js';
import { Replay } from './replay.js';

/** Why a program cannot go on from where its journal ends. */
type Obstacle = 'diverged' | 'interrupted' | 'outdated';

/** Whether a call that started, and is not known to have ended, may be made again. */
export function canRepeat(tool: Tool): boolean {
  return runsProgram(tool) || tool.isIdempotent === true || !mayHaveEffects(tool);
}

/**
 * The journal of one call group. Calls that ended in an earlier pass get their recorded outcome.
 * All others are held until the group has caught up, and from then on are made and recorded.
 */
export class GroupJournal {
  readonly record: GroupRecord;
  readonly replay: Replay;
  /** What this pass has added, and what the earlier ones did. */
  bytes = 0;
  /** Of the variables that the program left in this pass. */
  fingerprint: string | undefined;
  #held: { call: Call; start(): void }[] | undefined;
  /** It was closed before it caught up. The record then stays as it is, so that a later pass ends the same way. */
  #gaveUp = false;
  readonly #matched = new Map<Call, RecordedCall>();
  readonly #recorded = new Set<Call>();

  /** Without a `journal`, it only replays. `onCaughtUp` says if there is an obstacle, and must then close the group. */
  constructor(
    private readonly records: Records,
    readonly path: string,
    private readonly journal: Journal | undefined,
    private readonly onCaughtUp: (obstacle?: Obstacle) => void = ignore,
  ) {
    this.record = records.group(path);
    this.replay = new Replay(this.record);
    this.#held = this.replay.hasCaughtUp && journal ? undefined : [];
    for (const { made, ended } of this.record.calls) this.bytes += made.args.length + (ended?.value?.length ?? 0);
  }

  get isReplaying(): boolean {
    return this.#held !== undefined;
  }

  /** What the runtime needs in order to take the program down the same path. */
  recording(seed: string): Recording {
    const { path, record } = this;
    const append = (chunk: string): void => {
      this.bytes += chunk.length;
      this.journal?.add({ kind: 'recording', path, chunk }, chunk.length);
    };
    const replies = record.ended.filter(({ made }) => !made.isIndirect).length;
    const fingerprint = (text: string): void => {
      this.fingerprint = text;
    };
    return { seed, chunks: record.chunks, replies, append, fingerprint, outdated: () => this.onCaughtUp('outdated') };
  }

  /** Tools that were called in an earlier pass and are gone, or hidden, now. Their recorded calls still get their outcomes. */
  missingTools(visible: readonly Tool[]): Tool[] {
    const names = new Set(this.record.calls.flatMap(({ made }) => (made.isIndirect ? [] : made.name)));
    for (const { name } of names.size > 0 ? visible : []) names.delete(name);
    return Array.from(names, (name) => {
      const execute = (): never => {
        throw new CallFailure('UNKNOWN_TOOL', `${name} is not available to this agent.`);
      };
      return { name, description: '', parameters: true, direct: true, execute, executeRaw: execute };
    });
  }

  /** `start` queues the call. `settle` ends it without that. */
  admit(call: Call, recorded: RecordedCall | undefined, start: () => void, settle: (outcome: Outcome) => void): void {
    const ended = recorded?.ended;
    if (recorded) this.#matched.set(call, recorded);
    if (recorded?.isStarted) call.status = 'unknown';
    if (recorded?.isStarted) call.effects = recorded.made.effects;
    if (ended) {
      if (this.journal && ended.error?.code === 'DENIED') rememberDenial(call, ended.error.message);
      // A program that only rebuilds variables has had its notes read.
      if (this.journal) for (const text of ended.notes ?? []) call.note(text);
      // Settled before its caller has its promise, this call's reply could be overtaken by the next one's.
      this.replay.giveInTurn(recorded, () => queueMicrotask(() => settle(restoreEnded(call, ended))));
    } else if (this.#held) this.#held.push({ call, start });
    else this.#start(call, start);
    if (this.#held && (this.journal ? this.replay.hasCaughtUp : !ended)) this.#catchUp();
  }

  /** Whether its tool had been let start in an earlier pass, so that permission is not sought again. */
  wasStarted(call: Call): boolean {
    return this.#matched.get(call)?.isStarted ?? false;
  }

  /** If this gives a promise, the tool must not start until that resolves. */
  starting(call: Call): Promise<unknown> | undefined {
    const { tool, path } = call;
    const journal = this.journal as Journal;
    const { pass } = call.group.caller;
    if (pass?.leaving) return new Promise<void>((resolve) => onAbort(call.signal, resolve));
    if (!canRepeat(tool)) pass?.inDoubt.add(call);
    if (mayHaveEffects(tool)) journal.add({ kind: 'started', path });
    if (mayHaveEffects(tool) && !runsProgram(tool)) return journal.flush();
    return journal.isStale ? journal.renew() : undefined;
  }

  ended(call: Call, outcome: Outcome): void {
    call.group.caller.pass?.inDoubt.delete(call);
    const { journal } = this;
    if (journal === undefined || this.#gaveUp || !(this.#recorded.delete(call) || this.#matched.has(call))) return;
    // The end of the model's last call is mostly never stored, since the batch's result follows it.
    if (call.group.run === undefined) journal.add(() => toEnded(call, outcome, true));
    else {
      const ended = toEnded(call, outcome, !journal.hasOverflowed);
      this.bytes += ended.value?.length ?? 0;
      journal.add(ended, ended.value?.length);
    }
    if (call.status !== 'never-started' && mayHaveEffects(call.tool) && !runsProgram(call.tool))
      journal.flush().catch(ignore);
  }

  /** The group is closed, so whatever is held is dropped as it is started. */
  close(): void {
    this.#gaveUp = this.isReplaying;
    this.replay.giveRest();
    for (const { start } of this.#held?.splice(0) ?? []) start();
  }

  /** What earlier passes did that this one's own log lacks. */
  unlogged(parentCallId: string): LoggedCall[] {
    const neverResumed = [...this.#matched].filter(([call, { ended }]) => !ended && call.programs.length === 0);
    return [
      ...neverResumed.flatMap(([call, recorded]) => nestedRecordedLog(recorded, this.records, call.id)),
      ...this.replay.unmatched.flatMap((recorded) => recordedLog(recorded, this.records, parentCallId)),
    ];
  }

  #catchUp(): void {
    const held = this.#held ?? [];
    const isInDoubt = (call: Call): boolean => this.wasStarted(call) && !canRepeat(call.tool);
    // Threads may make their reads in any sequence. A new call with effects this early is another path.
    const isStray = (call: Call): boolean => !this.journal || (!this.#matched.has(call) && mayHaveEffects(call.tool));
    if (this.path !== '' && held.some(({ call }) => isInDoubt(call))) return this.onCaughtUp('interrupted');
    if (this.path !== '' && held.some(({ call }) => isStray(call))) return this.onCaughtUp('diverged');
    this.#held = undefined;
    this.onCaughtUp();
    for (const { call, start } of held) {
      if (isInDoubt(call)) call.group.withdraw(call);
      this.#start(call, start);
    }
  }

  #start(call: Call, start: () => void): void {
    if (!this.#matched.has(call)) {
      const { path, tool, isRaw } = call;
      const args = packValue(call.args);
      this.bytes += args.length;
      this.#recorded.add(call);
      this.journal?.add(
        {
          kind: 'made',
          path,
          name: tool.name,
          isRaw: isRaw || undefined,
          isIndirect: tool.readsResources,
          args,
          effects: call.effects,
        },
        args.length,
      );
    }
    start();
  }
}
