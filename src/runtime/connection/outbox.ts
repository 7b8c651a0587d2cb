import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { messageOf } from '../../core/errors.js';

const MIB = 2 ** 20;
const MEMORY_BYTES = 4 * MIB;

interface OutboxListener {
  /** `isBehind` has changed. */
  paceChanged(): void;
  /** Gets words that follow "it". */
  excess(excess: string): void;
}

/**
 * What a worker has yet to read. Calls that have started cannot be slowed down, and may all answer
 * at once, so past a few megabytes their results wait in a file.
 */
export class Outbox {
  isBehind = false;
  #file: { descriptor: number; written: number; read: number } | undefined;

  constructor(
    private readonly socket: Socket,
    private readonly folder: string,
    private readonly maxMb: number,
    private readonly listener: OutboxListener,
  ) {
    socket.once('close', () => this.#closeFile());
  }

  write(data: Buffer): void {
    if (this.isBehind) this.#withFile(() => this.#store(data));
    else if (this.socket.writableLength + data.length < MEMORY_BYTES) this.socket.write(data);
    else {
      this.socket.write(data, this.#sendMore);
      this.#setBehind(true);
    }
  }

  #store(data: Buffer): void {
    if (this.#file === undefined) {
      const path = join(this.folder, randomUUID());
      this.#file = { descriptor: openSync(path, 'ax+', 0o600), written: 0, read: 0 };
      unlinkSync(path);
    }
    this.#file.written += data.length;
    if (this.#file.written > this.maxMb * MIB) throw new Error(`they passed ${this.maxMb} MB`);
    writeFileSync(this.#file.descriptor, data);
  }

  readonly #sendMore = (): void => {
    const file = this.#file;
    if (file && file.read < file.written && this.socket.writable) {
      this.#withFile(() => {
        const chunk = Buffer.allocUnsafe(Math.min(MIB, file.written - file.read));
        const length = readSync(file.descriptor, chunk, 0, chunk.length, file.read);
        file.read += length;
        // Not at once: to a quick reader, one write would follow another with no turn for anyone else.
        this.socket.write(chunk.subarray(0, length), () => setImmediate(this.#sendMore));
      });
      return;
    }
    this.#closeFile();
    this.#setBehind(false);
  };

  #withFile(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.listener.excess(`left more results unread than the host could keep: ${messageOf(error)}`);
      // Whatever came next would follow a gap.
      this.socket.destroy();
    }
  }

  #closeFile(): void {
    if (this.#file) closeSync(this.#file.descriptor);
    this.#file = undefined;
  }

  #setBehind(isBehind: boolean): void {
    this.isBehind = isBehind;
    this.listener.paceChanged();
  }
}
