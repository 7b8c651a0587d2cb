import { type Deferred, deferred } from '../../core/async.js';
import type { Call } from '../calls/call.js';
import type { CallGroup } from '../calls/group.js';
import { snapshot, withoutAttachments } from '../calls/snapshot.js';
import type { ApprovalRequest } from '../hooks.js';
import type { PendingApproval } from '../results.js';
import type { Decision } from './entries.js';
import type { Journal } from './journal.js';

/** A batch's approvals: what was answered in any pass, and which calls wait for a decision now. */
export class Approvals {
  readonly #open = new Map<string, { call: Call; approval: PendingApproval }>();
  readonly #waiting = new Map<Call, { id: string; decision: Deferred<Decision> }>();

  constructor(
    private readonly answers: Map<string, Decision | 'pause'>,
    private readonly journal: Journal,
    private readonly onWait: () => void,
  ) {}

  get isAnyWaiting(): boolean {
    return this.#waiting.size > 0;
  }

  /** What to put to a person. */
  get pending(): PendingApproval[] {
    const open = [...this.#open].filter(([id, { call }]) => !call.isSettled && this.answers.get(id) === 'pause');
    return open.map(([, { approval }]) => approval);
  }

  /** `approve` is asked about a call once, however many passes there are. */
  answerTo(call: Call, escalation?: string): Decision | 'pause' | undefined {
    return this.answers.get(idOf(call, escalation));
  }

  record(call: Call, { name, reason, escalation }: ApprovalRequest, answer: Decision | 'pause'): void {
    const id = idOf(call, escalation);
    if (!this.answers.has(id)) {
      this.answers.set(id, answer);
      this.journal.add({ kind: 'asked', approvalId: id, answer });
    }
    const optional = { ...(reason !== undefined && { reason }), ...(escalation && { escalation }) };
    if (answer === 'pause')
      this.#open.set(id, { call, approval: { id, name, arguments: shownArguments(call), ...optional } });
  }

  /** Mostly the batch pauses first, and the call is aborted. */
  wait(call: Call, escalation?: string): Promise<Decision> {
    const [id, decision] = [idOf(call, escalation), deferred<Decision>()];
    const known = this.answers.get(id);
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
    const fresh = [...decisions].filter(([id]) => this.answers.get(id) === 'pause');
    for (const [id, decision] of fresh) this.answers.set(id, decision);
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

/** A person decides on what the tool will get, with its defaults filled in, and not on what the program wrote. */
function shownArguments(call: Call): unknown {
  try {
    return withoutAttachments(snapshot(call.parsed).value);
  } catch {
    return call.args; // The schema turned them into something that JSON cannot hold.
  }
}

function idOf(call: Call, escalation: string | undefined): string {
  return escalation ? `${call.key}-sandbox` : call.key;
}
