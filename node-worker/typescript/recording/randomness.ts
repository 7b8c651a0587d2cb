import type NodeCrypto from 'node:crypto';
import { syncBuiltinESMExports } from 'node:module';
import process from 'node:process';

const POOL_BYTES = 4096;

/** Draws every random number from a run's secret seed. */
export class Randomness {
  #seed: string | undefined;
  #stream: NodeCrypto.Cipher | undefined;
  #pool: Buffer = Buffer.alloc(0);
  #used = 0;
  #crypto: typeof NodeCrypto | undefined;
  #plainBytes: ((size: number) => Buffer) | undefined;

  /** Node's crypto takes milliseconds to load, so that waits for a program that could come to it. */
  start(seed: string | undefined, program = ''): void {
    this.#seed = seed;
    this.#stream = undefined;
    this.#used = this.#pool.length;
    if (/crypto|import|require|getBuiltinModule/.test(program)) this.#load();
  }

  /** In place of `Math.random`. */
  fraction(): number {
    if (this.#used === this.#pool.length) [this.#pool, this.#used] = [this.#bytes(POOL_BYTES), 0];
    const [high, low] = [this.#pool.readUInt32LE(this.#used), this.#pool.readUInt32LE(this.#used + 4)];
    this.#used += 8;
    return ((high >>> 11) * 2 ** 32 + low) / 2 ** 53;
  }

  #bytes(size: number): Buffer {
    const crypto = this.#load();
    if (this.#seed === undefined) return this.#plainBytes?.(size) as Buffer;
    this.#stream ??= crypto.createCipheriv(
      'aes-256-ctr',
      crypto.hash('sha256', this.#seed, 'buffer'),
      Buffer.alloc(16),
    );
    return this.#stream.update(Buffer.alloc(size));
  }

  #load(): typeof NodeCrypto {
    if (this.#crypto) return this.#crypto;
    const crypto = process.getBuiltinModule('node:crypto');
    this.#crypto = crypto;
    this.#plainBytes = crypto.randomBytes;
    replaceGenerators(crypto, (size) => this.#bytes(size));
    return crypto;
  }
}

/** Node's own functions still check the arguments. What they drew is then drawn again. */
function replaceGenerators(crypto: typeof NodeCrypto, bytes: (size: number) => Buffer): void {
  const { randomBytes, randomFillSync, randomInt, webcrypto } = crypto;
  const webMethods = Object.getPrototypeOf(webcrypto);
  const { getRandomValues } = webMethods;

  function fill<Target extends ArrayBufferView | ArrayBuffer>(target: Target, offset = 0, size?: number): Target {
    const view = ArrayBuffer.isView(target) ? target : new Uint8Array(target);
    const width = Number(Reflect.get(view, 'BYTES_PER_ELEMENT') ?? 1);
    const length = size === undefined ? view.byteLength - offset * width : size * width;
    new Uint8Array(view.buffer, view.byteOffset + offset * width, length).set(bytes(length));
    return target;
  }

  function uuid(version: 4 | 7): string {
    const time = version === 7 ? Date.now().toString(16).padStart(12, '0') : '';
    const hex = time + bytes(16).toString('hex').slice(time.length);
    const variant = '89ab'[Number.parseInt(hex.charAt(16), 16) % 4];
    return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${version}${hex.slice(13, 16)}-${variant}${hex.slice(17, 20)}-${hex.slice(20)}`;
  }

  function integer(...bounds: [number, number]): number {
    randomInt(...bounds);
    const [min, max] = bounds.length > 1 ? bounds : [0, bounds[0]];
    // With 80 bits more than the range has, the remainder's bias cannot be seen.
    return min + Number(BigInt(`0x${bytes(16).toString('hex')}`) % BigInt(max - min));
  }

  const fillSync = (...args: [Buffer, number?, number?]): Buffer => fill(randomFillSync(...args), args[1], args[2]);
  Object.assign(crypto, {
    randomBytes: takingCallback((size: number) => fill(randomBytes(size))),
    randomFill: takingCallback(fillSync),
    randomFillSync: fillSync,
    randomInt: takingCallback(integer),
    randomUUID: () => uuid(4),
    ...('randomUUIDv7' in crypto && { randomUUIDv7: () => uuid(7) }),
  });
  webMethods.randomUUID = () => uuid(4);
  webMethods.getRandomValues = (target: Uint8Array) => fill(getRandomValues.call(webcrypto, target));
  syncBuiltinESMExports();
}

function takingCallback<Args extends unknown[]>(draw: (...args: Args) => unknown): (...args: unknown[]) => unknown {
  return (...args) => {
    const callback = args.at(-1);
    if (typeof callback !== 'function') return draw(...(args as Args));
    return process.nextTick(callback, null, draw(...(args.slice(0, -1) as Args)));
  };
}
