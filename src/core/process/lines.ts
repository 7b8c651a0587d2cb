import type { Readable } from 'node:stream';

/** Splits at line feeds alone. Newer versions of `readline` also split at U+2028, which JSON text may hold. */
export function onLines(stream: Readable, listener: (line: string) => void): void {
  let unfinished: Buffer[] = [];
  stream.on('data', (chunk: Buffer) => {
    let from = 0;
    for (let end = chunk.indexOf(0x0a); end >= 0; end = chunk.indexOf(0x0a, from)) {
      const line = Buffer.concat([...unfinished, chunk.subarray(from, end)]);
      unfinished = [];
      from = end + 1;
      listener(line.toString());
    }
    if (from < chunk.length) unfinished.push(chunk.subarray(from));
  });
}
