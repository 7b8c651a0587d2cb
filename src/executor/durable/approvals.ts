import { isDeepStrictEqual } from 'node:util';
import { type Deferred, deferred } from '../../core/async.js';
import { packValue, unpackValue } from '../../core/json/pack.js';
import type { Call } from '../calls/call.js';
import type { CallGroup } from '../calls/group.js';
import type { ApprovalRequest } from '../hooks.js';
import type { PendingApproval } from '../results.js';
import type { Decision, Records } from './entries.js';
import type { Journal } from './journal.js';
import { asShown, shownArguments } from './shown-arguments.js';

/** A batch's approvals: what was answered in any pass, and which calls wait for a decision now. */
export class Approvals {
  readonly #open = new Map<string, { call: Call; approval: PendingApproval }>();
  readonly #waiting = new Map<Call, { id: string; decision: Deferred<Decision> }>();

  constructor(
    private readonly records: Records,
    private readonly journal: Journal,
    private readonly onWait: () => void,
  ) {}

  get isAnyWaiting(): boolean {
    return this.#waiting.size > 0;
  }

  /** What to put to a person. */
  get pending(): PendingApproval[] {
    const open = [...this.#open].filter(
      ([id, { call }]) => !call.isSettled && this.records.answers.get(id) === 'pause',
    );
    return open.map(([, { approval }]) => approval);
  }

  /** `approve` is asked about a call once, however many passes there are. */
  answerTo(call: Call, escalation?: string): Decision | 'pause' | undefined {
    return this.records.answers.get(idOf(call, escalation));
  }

  record(call: Call, { name, reason, escalation }: ApprovalRequest, answer: Decision | 'pause'): void {
    const id = idOf(call, escalation);
    if (!this.records.answers.has(id)) {
      const args = shownArguments(call);
      const shown = isDeepStrictEqual(args, call.args) ? undefined : packValue(args);
      this.records.answers.set(id, answer);
      if (shown) this.records.shownArguments.set(id, shown);
      this.journal.add({ kind: 'asked', approvalId: id, answer, shown }, shown?.length);
    }
    const optional = { ...(reason !== undefined && { reason }), ...(escalation && { escalation }) };
    if (answer === 'pause')
      this.#open.set(id, { call, approval: { id, name, arguments: shownArguments(call), ...optional } });
  }

  /** An answer holds for the arguments that were asked about, so those are what the tool gets. */
  restoreArguments(call: Call): void {
    const shown = this.records.shownArguments.get(call.key);
    if (shown) call.accept(asShown(call.parsed, unpackValue(shown)));
  }

  /** Mostly the batch pauses first, and the call is aborted. */
  wait(call: Call, escalation?: string): Promise<Decision> {
    const [id, decision] = [idOf(call, escalation), deferred<Decision>()];
    const known = this.records.answers.get(id);
    if (typeof known === 'object') return Promise.resolve(known);
    this.#waiting.set(call, { id, decision });
    this.onWait();
    return decision.promise;
  }

  stopWaiting(call: Call): void {
    this.#waiting.delete(call);
  }

  /** Takes the decisions that are in the store, and says whether any was new. */
  decide(decisions: ReadonlyMap<string, Decision>): boolean {
    const fresh = [...decisions].filter(([id]) => this.records.answers.get(id) === 'pause');
    for (const [id, decision] of fresh) this.records.answers.set(id, decision);
    for (const [call, { id, decision }] of this.#waiting) {
      const made = decisions.get(id);
      if (made && this.#waiting.delete(call)) decision.resolve(made);
    }
    return fresh.length > 0;
  }

  /** The group and those inside it, if none of their calls can go on without a decision. */
  blockedGroups(group: CallGroup): CallGroup[] | undefined {
    const groups = [group];
    for (const { running } of groups) {
      if (running.length === 0) return undefined;
      for (const call of running.filter((each) => !this.#waiting.has(each))) {
        const inner = call.programs.flatMap((run) => (run.summary || !run.group ? [] : run.group));
        if (inner.length === 0) return undefined;
        groups.push(...inner);
      }
    }
    return groups;
  }
}

function idOf(call: Call, escalation: string | undefined): string {
  return escalation ? `${call.key}-sandbox` : call.key;
}
