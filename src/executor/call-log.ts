import { createHash } from 'node:crypto';
import { decodeJson, encodeJson } from '../core/json/codec.js';
import { WrittenJson } from '../core/json/written.js';
import { sliceText } from '../core/text.js';
import { inferShape } from '../schema/infer.js';
import type { Shape } from '../schema/model.js';
import type { Call } from './calls/call.js';
import type { Outcome } from './calls/outcome.js';
import { masked } from './masking.js';
import type { CallSummary, RunFile } from './results.js';

export interface LoggedCall {
  summary: CallSummary;
  /** Whether its tool says that it has effects, says nothing, or has none. */
  effects: 'declared' | 'possible' | 'none';
  /** Whether `summary.arguments` is shortened text. */
  isShortened: boolean;
  /** The program cancelled it. */
  isCancelled: boolean;
  /** It was still running when its program ended or cancelled it. */
  wasLeftRunning?: boolean;
  /** It belongs to a nested program that failed. */
  isOrphaned: boolean;
}

const MAX_KEPT_BYTES = 8 * 2 ** 20;
const SHORTENED_CHARS = 2000;
const MOST_SHAPES = 5;

/** The calls that a run has settled, with what a model needs in order to retry it safely. */
export class CallLog {
  readonly entries: LoggedCall[] = [];
  /** What the run and its nested programs hand to the user. */
  readonly files: RunFile[] = [];
  readonly #untyped = new Map<string, unknown>();
  #keptBytes = 0;

  record(call: Call, { error, value }: Outcome): LoggedCall {
    const { tool, id, status, startedAt } = call;
    if (!error && !call.isRaw && !tool.readsResources && tool.output === undefined) {
      this.#untyped.delete(tool.name);
      this.#untyped.set(tool.name, value);
      if (this.#untyped.size > MOST_SHAPES) this.#untyped.delete(this.#untyped.keys().next().value as string);
    }
    for (const nested of nestedLog(call)) this.entries.push(nested);
    const isShortened = call.argsBytes > SHORTENED_CHARS && this.#keptBytes + call.argsBytes > MAX_KEPT_BYTES;
    if (!isShortened) this.#keptBytes += call.argsBytes;
    const durationMs = startedAt === undefined ? 0 : performance.now() - startedAt;
    const shown = masked(call.args, call.group.caller);
    const args = isShortened ? shortenJson(shown) : shown;
    const summary: CallSummary = { id, name: tool.name, arguments: args, status, durationMs };
    if (error) summary.errorCode = error.code;
    const entry: LoggedCall = { summary, effects: call.effects, isShortened, isCancelled: false, isOrphaned: false };
    if (call.isStopped && status !== 'never-started') entry.wasLeftRunning = true;
    this.entries.push(entry);
    return entry;
  }

  /** Of what the last few tools with no `output` returned. */
  shapes(): [name: string, shape: Shape][] {
    return Array.from(this.#untyped, ([name, value]) => [
      name,
      inferShape([value instanceof WrittenJson ? decodeJson(value.text) : value]),
    ]);
  }
}

/** The logs of the programs that a call ran. */
export function nestedLog({ programs, recordedLog }: Call): LoggedCall[] {
  return (
    recordedLog ??
    programs.flatMap(({ log, summary }) => {
      const failed = summary === undefined || summary.failure !== undefined;
      return log.entries.map((entry) => ({ ...entry, isOrphaned: entry.isOrphaned || failed }));
    })
  );
}

/** The digest tells apart two arguments that differ only in the part that is left out. */
function shortenJson(args: unknown): string {
  const text = encodeJson(args);
  const digest = createHash('sha256').update(text).digest('hex').slice(0, 8);
  const half = SHORTENED_CHARS / 2;
  // A slice would keep the whole text alive, and from Node 24 on, so would its `structuredClone`.
  return Buffer.from(`${sliceText(text, 0, half)}...${sliceText(text, text.length - half)} #${digest}`).toString();
}
