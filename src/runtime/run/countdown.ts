/** A timer that can be paused. It starts paused, and does not keep the host alive. */
export class Countdown {
  #timer: NodeJS.Timeout | undefined;
  #resumedAt = 0;
  #spentMs = 0;

  /** With `null`, it never expires. */
  constructor(
    private readonly limitMs: number | null,
    private readonly expire: () => void,
  ) {}

  get spentMs(): number {
    return this.#spentMs + (this.#timer ? performance.now() - this.#resumedAt : 0);
  }

  set spentMs(ms: number) {
    const wasCounting = this.#timer !== undefined;
    this.setCounting(false);
    this.#spentMs = ms;
    this.setCounting(wasCounting);
  }

  setCounting(counting: boolean): void {
    if (this.limitMs === null || counting === (this.#timer !== undefined)) return;
    if (counting) {
      this.#resumedAt = performance.now();
      this.#timer = setTimeout(this.expire, Math.max(1, Math.ceil(this.limitMs - this.#spentMs))).unref();
    } else {
      this.#spentMs = this.spentMs;
      clearTimeout(this.#timer);
      this.#timer = undefined;
    }
  }
}
