/** Marks travel inside the output stream, because their place in it is what they say. */
export const Mark = { image: 'i', lastExpression: 'l', end: 'e' } as const;

export function formatMark(marker: string, kind: string, number: number): string {
  return `\0${marker}${kind}${number.toString(16).padStart(8, '0')}`;
}

export interface MarkListener {
  text(bytes: Buffer): void;
  mark(kind: string, number: number): void;
}

/** Splits an output stream into text and marks, wherever its chunks are cut. */
export function markReader(marker: string, listener: MarkListener): { feed(chunk: Buffer): void; end(): void } {
  const prefix = Buffer.from(`\0${marker}`);
  const markBytes = prefix.length + 9;
  const nothing: Buffer = Buffer.alloc(0);
  let held = nothing;

  function startOfCutMark(data: Buffer, from: number): number {
    for (let at = Math.max(from, data.length - prefix.length); at < data.length; at++) {
      if (data[at] === 0 && prefix.compare(data, at, data.length, 0, data.length - at) === 0) return at;
    }
    return data.length;
  }

  return {
    feed(chunk) {
      const data = held.length === 0 ? chunk : Buffer.concat([held, chunk]);
      for (let from = 0; ; ) {
        const found = data.indexOf(prefix, from);
        const at = found < 0 ? startOfCutMark(data, from) : found;
        if (at > from) listener.text(data.subarray(from, at));
        from = at + markBytes;
        if (from > data.length) {
          held = at === data.length ? nothing : data.subarray(at);
          return;
        }
        const body = data.toString('latin1', at + prefix.length, from);
        listener.mark(body.charAt(0), Number.parseInt(body.slice(1), 16));
      }
    },
    end() {
      if (held.length > 0 && held.length < prefix.length) listener.text(held);
      held = nothing;
    },
  };
}
