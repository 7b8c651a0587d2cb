import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { imageExtension, imageType } from '../../src/core/image-format.js';
import { type AttachMessage, MAX_NAME_CHARS } from '../../src/core/protocol/attachments.js';
import { Kind, packFrame } from '../../src/core/protocol/frames.js';
import { FRAMES_OUT, writeAll } from '../descriptors.js';
import { Image, readSource } from './image.js';
import { liveRun, type Run } from './run.js';

const { stringify } = JSON;
/** What each run has sent. A file has no `data` here. */
const sent = new WeakMap<Run, { id: number; size: number; data?: Uint8Array }[]>();
let lastId = 0;

/** Hands a file to the user. */
export function attach(source: unknown, name?: unknown): void {
  if (name !== undefined && typeof name !== 'string') throw new TypeError('The name of a file is a string.');
  const data = readSource(source, 'attach');
  const run = liveRun();
  if (run === undefined) return;
  const path = source instanceof URL ? fileURLToPath(source) : source;
  const type = source instanceof Image ? source.mimeType : imageType(data);
  const chosen = name ?? (typeof path === 'string' ? basename(path) : `file.${imageExtension(type)}`);
  send(run, { name: chosen.slice(-MAX_NAME_CHARS) }, data, chosen);
  run.showed = true;
}

/** The number by which a mark shows the image. Throws a RangeError past the run's limits. */
export function sendImage(run: Run, { data, mimeType }: Image): number {
  const earlier = sent
    .get(run)
    ?.find((each) => each.data && each.size === data.length && Buffer.compare(each.data, data) === 0);
  return earlier?.id ?? send(run, { mimeType: mimeType.slice(0, MAX_NAME_CHARS) }, data, 'An image');
}

function send(run: Run, message: AttachMessage, data: Uint8Array, label: string): number {
  const { count, eachBytes, totalBytes } = run.request.attachments;
  const earlier = sent.get(run) ?? [];
  const refuse = (why: string): never => {
    throw new RangeError(`${label} was not sent: ${why}.`);
  };
  if (data.length > eachBytes) refuse(`it has ${data.length} bytes, and the limit is ${eachBytes}`);
  if (earlier.length >= count) refuse(`a program may send ${count} files and images`);
  if (earlier.reduce((sum, { size }) => sum + size, data.length) > totalBytes) {
    refuse(`a program may send ${totalBytes} bytes of files and images`);
  }
  earlier.push({ id: ++lastId, size: data.length, data: message.name === undefined ? data : undefined });
  sent.set(run, earlier);
  writeAll(FRAMES_OUT, packFrame(Kind.attach, lastId, 0, [Buffer.from(`${stringify(message)}\0`), data]));
  return lastId;
}
