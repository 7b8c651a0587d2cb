import { type MeasureOptions, performance } from 'node:perf_hooks';
import process from 'node:process';

/** A value, and how many times in a row it was given. */
export type Reading = [value: number, count: number];

// After this many different readings, a clock ticks more and more coarsely, which bounds the record.
const EXACT_READINGS = 1000;

/** Records what a program reads from a clock, in milliseconds, and gives it the same again. */
export class Clock {
  isRecording = false;
  fresh: Reading[] = [];
  #earlier: Reading[] = [];
  #offset = 0;
  #last = 0;
  #readings = 0;

  constructor(
    private readonly real: () => number,
    private readonly skipsPauses: boolean,
  ) {}

  start(earlier: Reading[]): void {
    this.#earlier = earlier.reverse();
    this.#readings = 0;
    this.fresh = [];
    this.isRecording = true;
  }

  read(): number {
    if (!this.isRecording) return this.real() + this.#offset;
    const recorded = this.#earlier.at(-1);
    if (recorded) {
      if (--recorded[1] === 0) this.#earlier.pop();
      if (this.skipsPauses) this.#offset = recorded[0] - this.real();
      return recorded[0];
    }
    const value = this.real() + this.#offset;
    if (
      value !== this.#last &&
      (this.#readings < EXACT_READINGS || Math.abs(value - this.#last) > this.#readings / 1000)
    ) {
      this.#last = value;
      this.#readings++;
    }
    const latest = this.fresh.at(-1);
    if (latest?.[0] === this.#last) latest[1]++;
    else this.fresh.push([this.#last, 1]);
    return this.#last;
  }
}

/** Makes a function fit to give to a program of that realm. */
export type Adopt = <Value extends object>(value: Value) => Value;

/** Makes `Date` and `Intl` tell the time by `wall`, in the realm of `global`. */
export function replaceDates(global: typeof globalThis, adopt: Adopt, wall: Clock): void {
  const { Date: PlainDate } = global;
  const recordedDate = new Proxy(PlainDate, {
    construct: (target, args, newTarget) =>
      Reflect.construct(target, args.length > 0 ? args : [wall.read()], newTarget),
    apply: () => new PlainDate(wall.read()).toString(),
  });
  PlainDate.now = adopt(() => wall.read());
  PlainDate.prototype.constructor = global.Date = recordedDate;

  // Without a date, these read the system's clock by themselves.
  const { prototype } = global.Intl.DateTimeFormat;
  const plainParts = prototype.formatToParts;
  const plainFormat = Object.getOwnPropertyDescriptor(prototype, 'format')?.get as () => (date: unknown) => string;
  const { formatToParts, get } = {
    formatToParts(date = wall.read()) {
      return plainParts.call(this, date);
    },
    get() {
      const format = plainFormat.call(this);
      return adopt((date: unknown = wall.read()) => format(date));
    },
  };
  Object.assign(prototype, { formatToParts: adopt(formatToParts) });
  Object.defineProperty(prototype, 'format', { get: adopt(get) });
}

/** The same for `Temporal`, which came with Node 26. No plain program has it. */
export function replaceTemporal(wall: Clock): void {
  const { Now, Instant } = Reflect.get(globalThis, 'Temporal') ?? {};
  if (Now === undefined) return;
  const instant = () => Instant.fromEpochMilliseconds(wall.read());
  const zonedDateTimeISO = (zone: unknown = Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
  Object.assign(Now, {
    instant,
    zonedDateTimeISO,
    plainDateTimeISO: (zone: unknown) => zonedDateTimeISO(zone).toPlainDateTime(),
    plainDateISO: (zone: unknown) => zonedDateTimeISO(zone).toPlainDate(),
    plainTimeISO: (zone: unknown) => zonedDateTimeISO(zone).toPlainTime(),
  });
}

/** The same for Node's own clocks. */
export function replaceNodeClocks(wall: Clock, steady: Clock): void {
  performance.now = () => steady.read();
  const { mark, measure } = performance;
  performance.mark = (name, options) =>
    mark.call(performance, name, { ...options, startTime: options?.startTime ?? steady.read() });
  performance.measure = (name: string, from?: string | MeasureOptions, end?: string) => {
    const options = typeof from === 'string' ? { start: from, end } : { end, ...from };
    const hasEnd = options.end !== undefined || options.duration !== undefined;
    return Reflect.apply(measure, performance, [name, hasEnd ? options : { ...options, end: steady.read() }]);
  };
  let origin: number | undefined;
  Object.defineProperty(performance, 'timeOrigin', { get: () => (origin ??= wall.read() - steady.read()) });
  process.uptime = () => steady.read() / 1000;
  const bigint = (): bigint => BigInt(Math.round(steady.read() * 1e6));
  function hrtime([seconds, nanoseconds] = [0, 0]): [number, number] {
    const elapsed = Math.round(steady.read() * 1e6) - seconds * 1e9 - nanoseconds;
    return [Math.floor(elapsed / 1e9), elapsed % 1e9];
  }
  process.hrtime = Object.assign(hrtime, { bigint });
}
