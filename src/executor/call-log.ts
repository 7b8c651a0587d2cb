import type { Renderer } from '../../renderers/kit/renderer.js';
import { encodeJson } from '../core/json/codec.js';
import { shorten } from '../core/text.js';
import { inferShape } from '../schema/infer.js';
import { hasEffects } from './calls/group.js';
import type { Outcome } from './calls/outcome.js';
import type { Invocation } from './calls/pipeline.js';

const HEADINGS = {
  returned: 'Completed (do not repeat)',
  threw: 'Failed',
  started: 'Outcome unknown (check before repeating)',
  'not started': 'Never started',
};
const MOST_CALLS = 6;
const MOST_SHAPES = 5;

type State = keyof typeof HEADINGS;

/** What a model needs in order to retry a program safely. Its size does not grow with the calls. */
export class Ledger {
  readonly #effects = new Map<State, { count: number; calls: Invocation[] }>();
  readonly #untyped = new Map<string, unknown>();
  /** Whether a call with effects was cut short or dropped because the program ended. */
  interrupted = false;

  record(invocation: Invocation, { error, value }: Outcome): void {
    const { tool, body } = invocation;
    if (!error && tool.output === undefined) {
      this.#untyped.delete(tool.name);
      this.#untyped.set(tool.name, value);
      if (this.#untyped.size > MOST_SHAPES) this.#untyped.delete(this.#untyped.keys().next().value as string);
    }
    if (!hasEffects(tool)) return;
    this.interrupted ||= body === 'started' || error?.code === 'ABORTED_BEFORE_DISPATCH';
    const entry = this.#effects.get(body) ?? { count: 0, calls: [] };
    this.#effects.set(body, entry);
    // The first few and the very last: the last is where a retry picks up.
    entry.calls[Math.min(entry.count++, MOST_CALLS - 1)] = invocation;
  }

  effects(): string[] {
    const lines = (Object.keys(HEADINGS) as State[]).flatMap((state) => {
      const { count, calls } = this.#effects.get(state) ?? { count: 0, calls: [] };
      const shown = calls.map(({ tool, args }) => `${tool.name}(${shorten(encodeJson(args), 100)})`);
      if (count > calls.length) shown.splice(-1, 0, `[${count - calls.length} more]`);
      return count === 0 ? [] : `- ${HEADINGS[state]}, ${count}: ${shown.join(', ')}`;
    });
    return lines.length === 0 ? [] : ['Calls with effects:', ...lines];
  }

  shapes({ sketch }: Renderer): string[] {
    if (sketch === undefined) return [];
    return [...this.#untyped].map(([name, value]) => `${name} returned: ${shorten(sketch(inferShape([value])), 600)}`);
  }
}
