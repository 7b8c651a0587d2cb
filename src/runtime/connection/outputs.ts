import type { Socket } from 'node:net';
import { ignore } from '../../core/async.js';
import { Mark, type MarkListener, markReader } from '../../core/protocol/marks.js';

export interface OutputListener extends MarkListener {
  /** Every output stream has reached the end of the current run. */
  outputEnded(): void;
}

interface Owner {
  /** 0 while the worker starts. */
  currentRun(): number;
  listener(): OutputListener | undefined;
  failed(error: unknown): void;
}

// Waking the host costs a worker more than its write does, so a run's further writes are let pile up.
const PROMPT_READS = 32;
const FULL_READ_BYTES = 32_768;

/** Hands on each run's output, and drops what comes between runs. */
export function readOutputs(streams: readonly Socket[], marker: string, owner: Owner): void {
  const endedRuns = streams.map(() => 0);
  for (const [index, stream] of streams.entries()) {
    let reads = 0;
    const inRun = (): boolean => owner.currentRun() === 0 || (endedRuns[index] as number) < owner.currentRun();
    const reachEnd = (run: number): void => {
      endedRuns[index] = run;
      reads = 0;
      if (endedRuns.every((ended) => ended >= owner.currentRun())) owner.listener()?.outputEnded();
    };
    const reader = markReader(marker, {
      text: (bytes) => inRun() && owner.listener()?.text(bytes),
      mark(kind, number) {
        if (!inRun()) return;
        if (kind !== Mark.end) owner.listener()?.mark(kind, number);
        else if (number === owner.currentRun()) reachEnd(number);
      },
    });
    stream.on('data', (chunk: Buffer) => {
      try {
        reader.feed(chunk);
      } catch (error) {
        owner.failed(error);
      }
      if (++reads <= PROMPT_READS || chunk.length >= FULL_READ_BYTES || stream.readableLength > 0) return;
      stream.pause();
      setTimeout(() => stream.resume(), 1).unref();
    });
    stream.on('close', () => {
      reader.end();
      reachEnd(Infinity);
    });
    stream.on('error', ignore).resume();
  }
}
