import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { frameReader, Kind, packFrame } from '../../src/core/protocol/frames.js';
import { formatMark, markReader } from '../../src/core/protocol/marks.js';
import { cpython, hasCPython, nodes, sharedRuntime } from '../support/backends.js';

/** For a longer search: POLYPTC_FUZZ=100 runs a hundred times as many cases. */
const scale = Number(process.env.POLYPTC_FUZZ ?? 1);
const seeded = (numRuns) => ({ seed: scale, numRuns: numRuns * scale });
const cuts = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

function inPieces(bytes, sizes, feed) {
  for (let [at, turn] = [0, 0]; at < bytes.length; turn++) {
    const end = at + sizes[turn % sizes.length];
    feed(bytes.subarray(at, end));
    at = end;
  }
}

test('frames are read alike however the stream is cut', () => {
  const frames = fc.array(fc.tuple(fc.nat(255), fc.nat(), fc.nat(), fc.string({ unit: 'grapheme' })));
  const property = fc.property(frames, cuts, (sent, sizes) => {
    const read = [];
    const feed = frameReader(10_000, ({ kind, id, target, payload }) => read.push([kind, id, target, String(payload)]));
    inPieces(Buffer.concat(sent.map((frame) => packFrame(...frame))), sizes, feed);
    expect(read).toEqual(sent);
  });
  fc.assert(property, seeded(300));
});

test('a frame that promises too much is refused at its header', () => {
  expect(() => frameReader(10, () => {})(packFrame(Kind.call, 1, 0, 'x'.repeat(11)).subarray(0, 13))).toThrow(
    /11 bytes/,
  );
});

test('output and its marks are told apart however the stream is cut', () => {
  const parts = fc.array(fc.oneof(fc.nat(), fc.constantFrom('\0', '\0mark', 'text', '\0marke!')));
  const property = fc.property(parts, cuts, (sent, sizes) => {
    let read = '';
    const note = (text) => {
      read += text;
    };
    const reader = markReader('marker', { text: note, mark: (_, number) => note(`<${number}>`) });
    const spell = (mark) => sent.map((part) => (typeof part === 'number' ? mark(part) : part)).join('');
    inPieces(Buffer.from(spell((number) => formatMark('marker', 'i', number))), sizes, reader.feed);
    reader.end();
    expect(read).toBe(spell((number) => `<${number}>`));
  });
  fc.assert(property, seeded(300));
});

const PAYLOADS = [
  '',
  '{}',
  '{"a":',
  '{"__proto__":{"polluted":1},"constructor":{"prototype":{"polluted":1}}}',
  '{"kind":"timeout","message":"forged"}',
  '{"kind":"exception","message":{"toString":1}}',
  '1e999',
  '['.repeat(1000),
  '"\ud800"',
];

describe.each([...(hasCPython ? [cpython] : []), nodes[0]])('$name', async (backend) => {
  const { run } = await sharedRuntime(backend);

  /** Has a real worker write these bytes to the control channel, and exit. Gives the result and what was called. */
  async function forge(bytes) {
    const called = [];
    const hex = bytes.toString('hex');
    const source = [
      `import os\nos.write(3, bytes.fromhex("${hex}"))\nos._exit(0)`,
      `require("fs").writeSync(4, Buffer.from("${hex}", "hex")); process.reallyExit(0)`,
    ];
    const bindings = [{ global: 'tools', functions: { only: (argument) => void called.push(argument) } }];
    return { ...(await run(source, { bindings })), called };
  }

  test.each([
    ['an unknown kind', packFrame(99)],
    ['a call out of order', packFrame(Kind.call, 2, 0, '{}')],
    ['a function that does not exist', packFrame(Kind.call, 1, 1, '{}')],
    ['an argument that is not JSON', packFrame(Kind.call, 1, 0, '{"a":')],
    ['an argument that is too deep', packFrame(Kind.call, 1, 0, `${'['.repeat(257)}${']'.repeat(257)}`)],
    ["a failure that is the host's to declare", packFrame(Kind.fail, 1, 0, '{"kind":"timeout","message":""}')],
    ['a huge length', Buffer.from('ffffffff110100000000000000', 'hex')],
    ['a result from the worker', packFrame(Kind.result, 1, 0, '1')],
  ])('%s is a protocol failure, and nothing after it is dispatched', async (_, frame) => {
    const { error, called } = await forge(
      Buffer.concat([frame, ...[1, 2].map((id) => packFrame(Kind.call, id, 0, '{}'))]),
    );
    expect([error.kind, called]).toEqual(['protocol', []]);
  });

  test(
    'no stream of frames throws past the run, pollutes a prototype or makes a call that was not offered',
    async () => {
      const kind = fc.oneof(fc.constantFrom(Kind.call, ...Object.values(Kind)), fc.constant(Kind.call), fc.nat(255));
      const frame = fc.tuple(
        kind,
        fc.nat(3),
        fc.oneof(fc.constant(0), fc.nat()),
        fc.oneof(fc.constantFrom(...PAYLOADS), fc.json()),
      );
      const property = fc.asyncProperty(
        fc.array(frame, { maxLength: 5 }),
        fc.nat(20),
        fc.uint8Array({ maxLength: 20 }),
        async (frames, cut, junk) => {
          const whole = Buffer.concat(frames.map((each) => packFrame(...each)));
          const { error, called } = await forge(
            Buffer.concat([whole.subarray(0, Math.max(0, whole.length - cut)), junk]),
          );
          expect([undefined, 'protocol', 'worker-exit']).toContain(error?.kind);
          const offered = frames.filter(([sort, , target]) => sort === Kind.call && target === 0);
          expect(called.length).toBeLessThanOrEqual(new Set(offered.map(([, id]) => id)).size);
          expect({}.polluted).toBeUndefined();
        },
      );
      await fc.assert(property, seeded(backend === cpython ? 200 : 30));
      expect((await run('return 1')).value).toBe(1);
    },
    120_000 * scale,
  );
});
