import { overMemory } from '../failure.js';
import type { WorkerProcess } from '../launch/types.js';
import { Scratch } from './scratch.js';
import { readUsage, setYielding, type Usage } from './usage.js';

type Limits = Record<'maxMemoryMb' | 'ownMemoryMb' | 'maxScratchMb', number>;
type State = 'running' | 'idle';

const MIB = 2 ** 20;
const MAX_THREADS = 512;
const INTERVAL_MS = 200;
const LONGEST_IDLE_INTERVAL_MS = 2000;
// After this much processor time, a running worker gives way to others, and an idle one is paused.
const BUSY_MS = 100;

/** Holds a worker to the limits that no resource limit of the kernel can. */
export class Watchdog {
  readonly #scratch: Scratch;
  #timer: NodeJS.Timeout | undefined;
  #intervalMs = Infinity;
  /** One run, or one wait between runs. `first` is the usage at its first check. */
  #period: { state: State; checks: number; first?: Usage; restrained?: boolean } = { state: 'idle', checks: 0 };
  #stopped = false;

  /** `onExcess` gets words that follow "it". */
  constructor(
    private readonly child: Pick<WorkerProcess, 'pid' | 'setPaused'>,
    folder: string,
    private readonly limits: Limits,
    private readonly onExcess: (excess: string) => void,
  ) {
    this.#scratch = new Scratch(child.pid, folder, limits.maxScratchMb * MIB);
  }

  /** It never puts off a check that is due, or a series of short runs would have none. */
  watch(state: State): void {
    if (this.#period.restrained) this.#restrain(false);
    this.#period = { state, checks: 0 };
    if (this.#intervalMs > INTERVAL_MS) this.#checkAfter(INTERVAL_MS);
  }

  /** Which limit the worker's files are past, now that a run has left them. Most runs need no promise. */
  checkFiles(): Promise<string | undefined> | undefined {
    return this.#scratch.mayBeOver() ? this.#excessOfFiles() : undefined;
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  #checkAfter(ms: number): void {
    clearTimeout(this.#timer);
    this.#intervalMs = ms;
    if (!this.#stopped) this.#timer = setTimeout(() => this.#check(), ms).unref();
  }

  async #check(): Promise<void> {
    const period = this.#period;
    const usage = await readUsage(this.child.pid);
    if (period === this.#period) this.#restrainIfBusy(usage);
    const excess = (usage && this.#excessOf(usage)) ?? (await this.#excessOfFiles());
    if (excess) return this.onExcess(excess);
    const { state, checks } = this.#period;
    this.#checkAfter(state === 'idle' ? Math.min(INTERVAL_MS * 2 ** checks, LONGEST_IDLE_INTERVAL_MS) : INTERVAL_MS);
  }

  /** Where the system does not say what an idle worker uses, it is paused in any case. */
  #restrainIfBusy(usage: Usage | undefined): void {
    const period = this.#period;
    period.first ??= usage;
    if (++period.checks === 1 || period.restrained) return;
    const { first, state } = period;
    if (usage && first ? usage.processorMs - first.processorMs >= BUSY_MS : state === 'idle') this.#restrain(true);
  }

  #restrain(restrained: boolean): void {
    if (this.#stopped) return;
    this.#period.restrained = restrained;
    if (this.#period.state === 'idle') this.child.setPaused(restrained);
    else setYielding(this.child.pid, restrained);
  }

  #excessOf({ threads, memoryBytes }: Usage): string | undefined {
    const { maxMemoryMb, ownMemoryMb } = this.limits;
    if (threads > MAX_THREADS) return `ran more than ${MAX_THREADS} threads`;
    if (memoryBytes > (maxMemoryMb + ownMemoryMb) * MIB) return overMemory(this.limits);
    return undefined;
  }

  async #excessOfFiles(): Promise<string | undefined> {
    const isOver = await this.#scratch.isOver();
    return isOver ? `kept more than ${this.limits.maxScratchMb} MB in its scratch folder` : undefined;
  }
}
