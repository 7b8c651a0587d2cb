import { ignore } from '../core/async.js';
import { checkJson } from '../core/json/check.js';
import { deepFreeze, mapLeaves } from '../core/json/value.js';
import type { PlainJson, PtcDispatchStartEvent, PtcEvents } from '../types.js';
import type { Outcome } from './calls/outcome.js';
import type { Invocation } from './calls/pipeline.js';
import type { Hooks } from './hooks.js';

type Listener<Name extends keyof PtcEvents> = (event: PtcEvents[Name]) => unknown;

/** The log of nested calls. Nothing that happens in here changes a result. */
export class DispatchLog {
  readonly #listeners: { [Name in keyof PtcEvents]: Set<Listener<Name>> } = {
    'tool/ptc-dispatch-start': new Set(),
    'tool/ptc-dispatch': new Set(),
  };

  on<Name extends keyof PtcEvents>(name: Name, listener: Listener<Name>): () => void {
    if (!Object.hasOwn(this.#listeners, name)) {
      throw new TypeError(
        `There is no event ${JSON.stringify(name)}. There are: ${Object.keys(this.#listeners).join(', ')}.`,
      );
    }
    this.#listeners[name].add(listener);
    return () => void this.#listeners[name].delete(listener);
  }

  started(invocation: Invocation): void {
    if (this.#listeners['tool/ptc-dispatch-start'].size === 0) return;
    this.#emit('tool/ptc-dispatch-start', startEvent(invocation), invocation.hooks, {});
  }

  settled(invocation: Invocation, outcome: Outcome): void {
    if (this.#listeners['tool/ptc-dispatch'].size === 0) return;
    const { error } = outcome;
    const event: PtcEvents['tool/ptc-dispatch'] = Object.assign(startEvent(invocation), {
      isError: error !== undefined,
      content: outcome.content(),
    });
    const meta = error ? undefined : metaOf(invocation, outcome);
    if (error) event.error = error;
    if (meta !== undefined) event.meta = meta;
    this.#emit('tool/ptc-dispatch', event, invocation.hooks, { isError: event.isError, content: [] });
  }

  #emit<Name extends keyof PtcEvents>(name: Name, full: PtcEvents[Name], hooks: readonly Hooks[], blank: object): void {
    const { parentCallId, subCallId } = full;
    let event = deepFreeze(full);
    try {
      for (const holder of hooks) {
        if (holder.redactEvent) event = deepFreeze({ ...asEvent(holder.redactEvent(event)), parentCallId, subCallId });
      }
    } catch {
      event = { parentCallId, subCallId, name: full.name, arguments: null, ...blank } as PtcEvents[Name];
    }
    for (const listener of this.#listeners[name]) {
      try {
        const result = listener(event);
        if (result instanceof Promise) result.catch(ignore);
      } catch {}
    }
  }
}

/** Events are emitted in order and at once, so a hook that answers later has failed. */
function asEvent<Event extends PtcDispatchStartEvent>(redacted: Event): Event {
  if (redacted instanceof Promise) redacted.catch(ignore);
  if (typeof redacted.name !== 'string') throw new TypeError('redactEvent must return an event.');
  return redacted;
}

function startEvent({ parentCallId, context, tool, args, hasBigNumbers }: Invocation): PtcDispatchStartEvent {
  const plain = hasBigNumbers ? toPlain(args) : (args as PlainJson);
  return { parentCallId: parentCallId as string, subCallId: context.callId, name: tool.name, arguments: plain };
}

function metaOf({ tool, parsed }: Invocation, { value }: Outcome): PlainJson | undefined {
  try {
    const meta = tool.meta?.(value, parsed);
    if (meta !== undefined) checkJson(meta);
    return toPlain(meta);
  } catch {
    return undefined;
  }
}

function toPlain(value: unknown): PlainJson {
  return mapLeaves(value, (leaf) => (typeof leaf === 'bigint' ? String(leaf) : leaf)) as PlainJson;
}
