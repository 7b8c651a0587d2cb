import { canonicalJson } from '../../core/json/codec.js';
import { packValue, unpackValue } from '../../core/json/pack.js';
import type { GroupRecord, RecordedCall } from './entries.js';

/**
 * Matches a pass's calls with the recorded ones, by tool, arguments and occurrence, and gives
 * their outcomes as they were first given. It has caught up once all are matched and given.
 */
export class Replay {
  /** How many calls it has matched. */
  steps = 0;
  /** Made once a call is not the next on record, to the byte. Most passes never need it. */
  #unmatched: Map<string, RecordedCall[]> | undefined;
  readonly #ready = new Map<RecordedCall, () => void>();
  #given = 0;

  constructor(private readonly record: GroupRecord) {}

  get hasCaughtUp(): boolean {
    return this.steps === this.record.calls.length && this.#given === this.record.ended.length;
  }

  get unmatched(): RecordedCall[] {
    if (this.#unmatched === undefined) return this.record.calls.slice(this.steps);
    return [...this.#unmatched.values()].flat().sort((a, b) => a.index - b.index);
  }

  match(name: string, isRaw: boolean, args: unknown): RecordedCall | undefined {
    const next = this.record.calls[this.steps];
    if (next === undefined) return undefined;
    const { made } = next;
    const isNext = !this.#unmatched && made.name === name && !made.isRaw === !isRaw;
    const found =
      isNext && Buffer.compare(made.args, packValue(args)) === 0 ? next : this.#take(keyOf(name, isRaw, args));
    if (found) this.steps++;
    return found;
  }

  #take(wanted: string): RecordedCall | undefined {
    if (this.#unmatched === undefined) {
      const calls = this.unmatched.reverse();
      this.#unmatched = new Map();
      for (const call of calls) {
        const key = keyOf(call.made.name, call.made.isRaw, unpackValue(call.made.args));
        if (!this.#unmatched.get(key)?.push(call)) this.#unmatched.set(key, [call]);
      }
    }
    return this.#unmatched.get(wanted)?.pop();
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
