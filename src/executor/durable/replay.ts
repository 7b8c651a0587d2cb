import { canonicalJson } from '../../core/json/codec.js';
import { unpackValue } from '../../core/json/pack.js';
import type { GroupRecord, RecordedCall } from './entries.js';

/**
 * Matches a pass's calls with the recorded ones, by tool, arguments and occurrence, and gives
 * their outcomes as they were first given. It has caught up once all are matched and given.
 */
export class Replay {
  /** Counts up as it gets on. */
  steps = 0;
  readonly #unmatched = new Map<string, RecordedCall[]>();
  readonly #ready = new Map<RecordedCall, () => void>();
  #given = 0;

  constructor(private readonly record: GroupRecord) {
    for (const call of record.calls.toReversed()) {
      const key = keyOf(call.made.name, call.made.isRaw, unpackValue(call.made.args));
      if (!this.#unmatched.get(key)?.push(call)) this.#unmatched.set(key, [call]);
    }
  }

  get hasCaughtUp(): boolean {
    return this.#unmatched.size === 0 && this.#given === this.record.ended.length;
  }

  get unmatched(): RecordedCall[] {
    return [...this.#unmatched.values()].flat().sort((a, b) => a.index - b.index);
  }

  match(name: string, isRaw: boolean, args: unknown): RecordedCall | undefined {
    if (this.#unmatched.size === 0) return undefined;
    const key = keyOf(name, isRaw, args);
    const alike = this.#unmatched.get(key);
    if (alike === undefined) return undefined;
    this.steps++;
    if (alike.length === 1) this.#unmatched.delete(key);
    return alike.pop();
  }

  /** Calls `give` once every call that ended before this one has had its outcome. */
  giveInTurn(call: RecordedCall, give: () => void): void {
    this.#ready.set(call, give);
    for (;;) {
      const next = this.record.ended[this.#given] as RecordedCall;
      const giveNext = this.#ready.get(next);
      if (giveNext === undefined) return;
      this.#ready.delete(next);
      this.#given++;
      giveNext();
    }
  }

  /** The program has ended, so there is no turn left to wait for. */
  giveRest(): void {
    const rest = [...this.#ready.values()];
    this.#ready.clear();
    for (const give of rest) give();
  }
}

function keyOf(name: string, isRaw: boolean | undefined, args: unknown): string {
  return `${JSON.stringify(name)}${isRaw ? '.raw' : ''}${canonicalJson(args)}`;
}
