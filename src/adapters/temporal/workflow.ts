// This runs inside Temporal's workflow sandbox, which has no Node modules, and gives each workflow its own copy.
import {
  type ActivityOptions,
  condition,
  defineQuery,
  defineUpdate,
  proxyActivities,
  setHandler,
  uuid4,
} from '@temporalio/workflow';
import type { Approval, ModelCall } from '../../index.js';
import type { BatchActivities, BatchReference, Decisions, WaitingCall } from './passes.js';

export type { BatchReference, Decisions, WaitingCall } from './passes.js';

export interface BatchRequest {
  /** The model's calls of one turn. */
  calls: readonly ModelCall[];
  /** Whose conversation this is. */
  agent?: string;
  /** The batch's id in the store. By default, a new one. */
  id?: string;
  /**
   * How long a pause waits for a decision before its calls are denied. The executor's `pauseTimeoutMs` holds too.
   * @default 604_800_000, which is 7 days
   */
  pauseTimeoutMs?: number;
  /** For the activity of each pass, such as another `taskQueue`. */
  activity?: ActivityOptions;
}

export interface FinishedBatch extends BatchReference {
  /** Whether any of the model's calls failed. */
  isError: boolean;
  /** Whether a tool ended the model's turn. */
  concluded: boolean;
}

/** Answers some or all of the calls that wait, by approval id. */
export const decide: ReturnType<typeof defineUpdate<void, [Decisions]>> = defineUpdate('decide');
/** Lists the calls that wait for a decision. */
export const approvals = defineQuery<WaitingCall[]>('approvals');

const WEEK_MS = 7 * 24 * 3_600_000;
const EXPIRED: Approval = { approved: false, reason: 'the request expired before anyone answered' };
// A pass has deadlines of its own. A dead worker is found by its missing heartbeats.
const ACTIVITY: ActivityOptions = {
  startToCloseTimeout: '1 day',
  heartbeatTimeout: '10 seconds',
  // Were the workflow to end at once, its activity would take that for a missed heartbeat, and leave the batch open.
  cancellationType: 'WAIT_CANCELLATION_COMPLETED',
  retry: { maximumInterval: '10 seconds' },
};

/** The batches that this workflow is running, and every decision that it has been given, by approval id. */
const batches = new Set<{ waiting: WaitingCall[]; isPaused: boolean }>();
const decided = new Map<string, Approval>();

/** Takes a batch to its end. It is a workflow by itself, and a workflow of your own may call it any number of times. */
export async function runBatch(request: BatchRequest): Promise<FinishedBatch> {
  const { calls, agent, id = uuid4(), pauseTimeoutMs = WEEK_MS } = request;
  const { polyptcPass } = proxyActivities<BatchActivities>({ ...ACTIVITY, ...request.activity });
  const batch = { waiting: [] as WaitingCall[], isPaused: false };
  batches.add(batch);
  setHandler(approvals, () => allWaiting().filter((call) => !decided.has(call.id)));
  setHandler(decide, recordDecisions, { validator: checkDecisions });
  try {
    let pass = await polyptcPass({ agent, id, calls });
    while (pass.status === 'paused') {
      batch.waiting = pass.approvals;
      batch.isPaused = true;
      const ids = pass.approvals.map((call) => call.id);
      const isAnswered = (): boolean => ids.some((each) => decided.has(each));
      await condition(isAnswered, pauseTimeoutMs);
      batch.isPaused = false;
      if (!isAnswered()) recordDecisions(Object.fromEntries(ids.map((each) => [each, EXPIRED])));
      const decisions = Object.fromEntries([...decided].filter(([each]) => ids.includes(each)));
      pass = await polyptcPass({ agent, id, decisions });
    }
    return { agent, id, isError: pass.isError, concluded: pass.concluded };
  } finally {
    batches.delete(batch);
  }
}

function allWaiting(): WaitingCall[] {
  return [...batches].flatMap(({ waiting }) => waiting);
}

/** The first decision stands. */
function recordDecisions(decisions: Decisions): void {
  for (const [id, decision] of Object.entries(decisions)) if (!decided.has(id)) decided.set(id, decision);
}

function checkDecisions(decisions: Decisions): void {
  if (typeof decisions !== 'object' || decisions === null || Array.isArray(decisions)) {
    throw new TypeError('decide takes an object, with approval ids as its keys.');
  }
  // The store shows a pause a moment before the workflow hears of it, so an id cannot be judged during a pass.
  const areAllPaused = [...batches].every(({ isPaused }) => isPaused);
  const waiting = new Set(allWaiting().map(({ id }) => id));
  for (const [id, decision] of Object.entries(decisions)) {
    const { approved, reason = '' } = typeof decision === 'object' && decision ? decision : { approved: decision };
    if (typeof approved !== 'boolean' || typeof reason !== 'string') {
      throw new TypeError(`The decision on ${id} must be true, false or { approved, reason }.`);
    }
    if (areAllPaused && !waiting.has(id) && !decided.has(id)) throw new Error(`No call waits for the approval ${id}.`);
  }
}
