/** A timer that can be paused. It starts paused, and does not keep the host alive. */
export class Countdown {
  #timer: NodeJS.Timeout | undefined;
  #resumedAt = 0;

  /** With `null`, it never expires. */
  constructor(
    private remainingMs: number | null,
    private readonly expire: () => void,
  ) {}

  setCounting(counting: boolean): void {
    if (this.remainingMs === null || counting === (this.#timer !== undefined)) return;
    if (counting) {
      this.#resumedAt = performance.now();
      this.#timer = setTimeout(this.expire, Math.max(1, Math.ceil(this.remainingMs))).unref();
    } else {
      clearTimeout(this.#timer);
      this.#timer = undefined;
      this.remainingMs -= performance.now() - this.#resumedAt;
    }
  }
}
