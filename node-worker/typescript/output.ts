import { Console } from 'node:console';
import process from 'node:process';
import { Writable } from 'node:stream';
import { inspect as format } from 'node:util';
import { formatMark, Mark } from '../../src/core/protocol/marks.js';
import { writeAll } from '../descriptors.js';
import { sendImage } from './attachments.js';
import { formatting, Image } from './image.js';
import { liveRun } from './run.js';
import { locationsOf } from './stack.js';

// Node's defaults cut a value short, and the model would have to run the program again.
const WHOLE = { depth: Infinity, maxArrayLength: Infinity, maxStringLength: Infinity };

const SHOWN_PROMISE = /Promise \{\s+<pending>|\[object Promise\]/;

function show(data: string | Uint8Array): void {
  const run = liveRun();
  if (run === undefined || data.length === 0) return;
  run.showed = true;
  if (typeof data === 'string' && !run.shownPromise && SHOWN_PROMISE.test(data)) {
    run.shownPromise = { line: locationsOf(new Error())[0]?.line };
  }
  writeAll(1, typeof data === 'string' ? Buffer.from(data) : data);
}

export function mark(kind: string, number: number): void {
  show(formatMark(liveRun()?.request.marker ?? '', kind, number));
}

/** Shows each value whole, followed by the images inside it. */
export function inspect(...values: unknown[]): void {
  for (const value of values) {
    const images: Image[] = [];
    formatting.images = images;
    const text = typeof value === 'string' ? value : format(value, { ...WHOLE, compact: true, breakLength: Infinity });
    formatting.images = undefined;
    if (!(value instanceof Image)) show(`${text}\n`);
    for (const image of images) showImage(image);
  }
}

function showImage(image: Image): void {
  const run = liveRun();
  try {
    if (run) mark(Mark.image, sendImage(run, image));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    show(`[${error.message}]\n`);
  }
}

function write(chunk: string | Uint8Array, ...rest: unknown[]): true {
  const [encoding, done] = [rest[0], rest.at(-1)];
  show(
    typeof chunk === 'string' && typeof encoding === 'string' ? Buffer.from(chunk, encoding as BufferEncoding) : chunk,
  );
  if (typeof done === 'function') process.nextTick(done);
  return true;
}

/** Sends both standard streams to descriptor 1, unbuffered, which keeps their order. */
export function captureOutput(): void {
  for (const [name, fd] of [
    ['stdout', 1],
    ['stderr', 2],
  ] as const) {
    const stream = new Writable();
    // Later runs write here too, so it only says that it has ended.
    const end = (...args: unknown[]): Writable => {
      const [chunk, ...rest] = typeof args[0] === 'function' ? ['', ...args] : args;
      write((chunk ?? '') as string, ...rest);
      process.nextTick(() => ['finish', 'close'].map((event) => stream.emit(event)));
      return stream;
    };
    const value = Object.assign(stream, { fd, write, end, destroy: () => stream });
    Object.defineProperty(process, name, { value });
  }
  const { stdout, stderr } = process;
  Object.assign(console, new Console({ stdout, stderr, ignoreErrors: false, colorMode: false, inspectOptions: WHOLE }));
}
