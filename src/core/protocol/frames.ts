/** The wire format, shared by the host and the Node worker. docs/architecture.md describes it. */
export const Kind = {
  run: 1,
  result: 2,
  reject: 3,
  cancel: 5,
  wake: 6,
  probe: 7,
  ready: 16,
  call: 17,
  miscall: 18,
  note: 19,
  return: 20,
  fail: 21,
  alarm: 22,
  cancelCall: 23,
  idle: 24,
  recording: 25,
  spent: 26,
  survey: 28,
  attach: 30,
  fork: 32,
  kill: 33,
} as const;

/** A worker gives this as the id of its `ready` frame. */
export const PROTOCOL_VERSION = 2;

/** Added to a call's target when the program called the function's `raw`. */
export const RAW_TARGET = 2 ** 30;

export interface Frame {
  kind: number;
  id: number;
  target: number;
  payload: Buffer;
}

export const HEADER_BYTES = 13;

/** Text, or chunks of bytes to join. */
export type Payload = string | readonly Uint8Array[];

export function packFrame(kind: number, id = 0, target = 0, payload: Payload = ''): Buffer {
  const length =
    typeof payload === 'string' ? Buffer.byteLength(payload) : payload.reduce((sum, chunk) => sum + chunk.length, 0);
  const frame = Buffer.allocUnsafe(HEADER_BYTES + length);
  frame.writeUInt32LE(length, 0);
  frame[4] = kind;
  frame.writeUInt32LE(id, 5);
  frame.writeUInt32LE(target, 9);
  if (typeof payload === 'string') frame.write(payload, HEADER_BYTES);
  else {
    let at = HEADER_BYTES;
    for (const chunk of payload) {
      frame.set(chunk, at);
      at += chunk.length;
    }
  }
  return frame;
}

/** Returns what to feed chunks to. It throws as soon as a header promises too much. */
export function frameReader(maxPayloadBytes: number, onFrame: (frame: Frame) => void): (chunk: Buffer) => void {
  let held: Buffer[] = [];
  let heldBytes = 0;
  let needed = HEADER_BYTES;
  return (chunk) => {
    held.push(chunk);
    heldBytes += chunk.length;
    if (heldBytes < needed) return;
    const data = held.length === 1 ? chunk : Buffer.concat(held, heldBytes);
    let at = 0;
    for (needed = HEADER_BYTES; data.length - at >= HEADER_BYTES; needed = HEADER_BYTES) {
      const length = data.readUInt32LE(at);
      if (length > maxPayloadBytes) {
        throw new RangeError(`a message of ${length} bytes is over the limit of ${maxPayloadBytes}`);
      }
      needed += length;
      if (data.length - at < needed) break;
      const start = at;
      at += needed;
      onFrame({
        kind: data.readUInt8(start + 4),
        id: data.readUInt32LE(start + 5),
        target: data.readUInt32LE(start + 9),
        payload: data.subarray(start + HEADER_BYTES, at),
      });
    }
    heldBytes = data.length - at;
    held = heldBytes === 0 ? [] : [data.subarray(at)];
  };
}
