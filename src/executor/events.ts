import { ignore } from '../core/async.js';
import { checkJson } from '../core/json/check.js';
import { deepFreeze, mapLeaves } from '../core/json/value.js';
import type { PlainJson, PtcEvent, PtcEvents } from '../types.js';
import type { Call } from './calls/call.js';
import type { Outcome } from './calls/outcome.js';
import { hasOutputPolicy } from './calls/output-policy.js';
import { masked } from './masking.js';
import type { RunSummary } from './results.js';
import type { Run } from './run.js';

type Name = keyof PtcEvents;
type Listener<N extends Name> = (event: PtcEvents[N]) => unknown;

/** What stands in for each event's data when `redactEvent` fails. */
const BLANKS = {
  'run/start': { arguments: null },
  'run/output': { text: '' },
  'run/end': {},
  'tool/ptc-dispatch-start': { arguments: null },
  'tool/ptc-dispatch': { arguments: null, content: [] },
};

/** An executor's listeners. Nothing that happens in here changes a result. */
export class Events {
  readonly #listeners = new Map(Object.keys(BLANKS).map((name) => [name, new Set<Listener<never>>()]));

  on<N extends Name>(name: N, listener: Listener<N>): () => void {
    const listeners = this.#listeners.get(name);
    if (listeners === undefined) {
      throw new TypeError(`There is no event ${JSON.stringify(name)}. There are: ${Object.keys(BLANKS).join(', ')}.`);
    }
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  runStarted(run: Run): void {
    if (!this.#hears('run/start')) return;
    const parent = run.ancestors[0];
    const facts = {
      callId: run.callId,
      ...(parent && { parentRunId: parent.id }),
      ...(run.journal?.started && { resumed: true }),
    };
    this.#emit('run/start', run, run.toolbox.name, facts, { arguments: toPlain(run.args) });
  }

  runPrinted(run: Run, text: string): void {
    if (text === '' || !this.#hears('run/output') || hasOutputPolicy(run.caller)) return;
    this.#emit('run/output', run, run.toolbox.name, { callId: run.callId }, { text });
  }

  runEnded(run: Run, summary: RunSummary): void {
    if (!this.#hears('run/end')) return;
    const { durationMs, failure } = summary;
    if (run.caller.pass?.isAbandoned) {
      return this.#emit('run/end', run, run.toolbox.name, { callId: run.callId, durationMs, paused: true }, {});
    }
    const facts = { callId: run.callId, durationMs, ...(failure && { failure: { kind: failure.kind, message: '' } }) };
    this.#emit(
      'run/end',
      run,
      run.toolbox.name,
      facts,
      failure && !hasOutputPolicy(run.caller) ? { failure: { ...failure } } : {},
    );
  }

  callStarted(run: Run, call: Call): void {
    if (!this.#hears('tool/ptc-dispatch-start')) return;
    const facts = { parentCallId: run.callId, subCallId: call.id };
    this.#emit('tool/ptc-dispatch-start', run, call.tool.name, facts, { arguments: argumentsOf(call) });
  }

  callSettled(run: Run, call: Call, outcome: Outcome): void {
    if (!this.#hears('tool/ptc-dispatch')) return;
    const { error } = outcome;
    const durationMs = performance.now() - (call.startedAt as number);
    const facts = { parentCallId: run.callId, subCallId: call.id, durationMs, isError: error !== undefined };
    const data: Partial<PtcEvents['tool/ptc-dispatch']> = { arguments: argumentsOf(call), content: outcome.content() };
    const meta = error || call.isRaw ? undefined : metaOf(call, outcome);
    if (error) data.error = error;
    if (meta !== undefined) data.meta = meta;
    this.#emit('tool/ptc-dispatch', run, call.tool.name, facts, data);
  }

  #hears(name: Name): boolean {
    return this.#listeners.get(name)?.size !== 0;
  }

  /** `facts` say which run or call this is and how it went. `data` is what a hook may want to hide. */
  #emit(name: Name, run: Run, toolName: string, facts: object, data: object): void {
    const common: PtcEvent = { runId: run.id, time: Date.now(), name: toolName };
    if (run.agent.name !== undefined) common.agent = run.agent.name;
    let event = deepFreeze(Object.assign({}, common, facts, masked(data, run.caller)));
    try {
      for (const holder of run.caller.hooks) {
        if (holder.redactEvent) event = deepFreeze(withIds(asEvent(holder.redactEvent(event, name)), event));
      }
    } catch {
      event = deepFreeze({ ...common, ...facts, ...BLANKS[name] });
    }
    for (const listener of this.#listeners.get(name) ?? []) {
      try {
        const result = listener(event as never);
        if (result instanceof Promise) result.catch(ignore);
      } catch {}
    }
  }
}

/** Events are emitted one after another and at once, so a hook that answers later has failed. */
function asEvent(redacted: PtcEvent): PtcEvent {
  if (redacted instanceof Promise) redacted.catch(ignore);
  if (typeof redacted.name !== 'string') throw new TypeError('redactEvent must return an event.');
  return redacted;
}

/** Listeners pair events by their ids, so a hook cannot change those. */
function withIds(redacted: PtcEvent, original: PtcEvent): PtcEvent {
  const kept = Object.entries(original).filter(([key]) => key.endsWith('Id') || key === 'time');
  return { ...redacted, ...Object.fromEntries(kept) };
}

function argumentsOf({ args, hasBigNumbers }: Call): PlainJson {
  return hasBigNumbers ? toPlain(args) : (args as PlainJson);
}

function metaOf(call: Call, { value }: Outcome): PlainJson | undefined {
  try {
    const meta = call.tool.meta?.(value, call.parsed);
    if (meta !== undefined) checkJson(meta);
    return toPlain(meta);
  } catch {
    return undefined;
  }
}

function toPlain(value: unknown): PlainJson {
  return mapLeaves(value, (leaf) => (typeof leaf === 'bigint' ? String(leaf) : leaf)) as PlainJson;
}
