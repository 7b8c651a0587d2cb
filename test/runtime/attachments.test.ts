import { describe, expect, test } from 'vitest';
import { ToolImage } from '../../src/index.js';
import { SMALL_PNG } from '../../src/testing/conformance/programs.js';
import { backends, sharedRuntime } from '../support/backends.js';
import { observedOn } from '../support/runs.js';

const png = Buffer.from(SMALL_PNG, 'base64');
const bytes = Uint8Array.from({ length: 256 }, (_, index) => index);

describe.each(backends)('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend, {
    retainState: true,
    maxOutputBytes: 2000,
    maxMessageBytes: 2 ** 23,
  });
  const stateOwner = {};
  const run = (source, tools, observer = { lenient: true }) =>
    observedOn(runtime)(source, { tools, observer, stateOwner });

  test('bytes and images cross both ways, but only in a lenient run', async () => {
    const got = [];
    const value = {
      a: [Buffer.from(bytes), null],
      big: 2n ** 70n,
      shot: new ToolImage({ mimeType: 'image/gif', data: png }),
    };
    const tools = { get: () => value, put: (given) => void got.push(given) };
    const source = [
      'r = await tools.get()\nawait tools.put(r)\nreturn [type(r["a"][0]) is bytes, r["shot"].width]',
      'const r = await tools.get(); await tools.put(r); return [r.a[0] instanceof Uint8Array, r.shot.width]',
    ];
    expect(await run(source, tools)).toMatchObject({ value: [true, 3] });
    expect(got).toStrictEqual([
      { ...value, a: [bytes, null], shot: new ToolImage({ mimeType: 'image/png', data: png }) },
    ]);
    expect((await run(source, tools, {})).error.message).toMatch(/\$\.a\[0\] is a Buffer/);
    const strict = await run(['await tools.put(a=b"x")', 'await tools.put({ a: Buffer.from("x") })'], tools, {});
    expect(strict.error.message).toMatch(/\$\.a is a (bytes|Buffer)/);
  });

  test('files and images outlive a failure, and the limits are refusals that a program can catch', async () => {
    const { files, output, error } = await run(
      [
        `data = await tools.get()
open("a.png", "wb").write(data)
inspect(Image("a.png"))
await attach("a.png")
try: attach(bytes(2 ** 23), "big")
except ValueError as error: print(error)
while True: attach(b"x", "x")`,
        `const data = await tools.get();
require("fs").writeFileSync("a.png", data);
inspect(Image("a.png"));
await attach("a.png");
try { attach(new Uint8Array(2 ** 23), "big") } catch (error) { console.log(error.message) }
for (;;) attach(Buffer.from("x"), "x");`,
      ],
      { get: () => png },
    );
    expect(output).toEqual([
      { type: 'image', mimeType: 'image/png', data: SMALL_PNG },
      { type: 'text', text: 'big was not sent: it has 8388608 bytes, and the limit is 8384512.\n' },
    ]);
    expect(files).toHaveLength(255);
    expect(files[0]).toStrictEqual({ name: 'a.png', data: new Uint8Array(png) });
    expect(error).toMatchObject({ kind: 'exception', message: expect.stringContaining('may send 256 files') });
  });

  test('an image that is shown 250 times is held once', async () => {
    const tools = { get: () => new ToolImage({ mimeType: 'image/png', data: Buffer.concat([png], 5e6) }) };
    const before = process.memoryUsage().rss;
    const { output } = await run(
      [
        'shot = await tools.get()\nfor _ in range(250): inspect(shot)',
        'const shot = await tools.get(); for (let i = 0; i < 250; i++) inspect(shot)',
      ],
      tools,
    );
    expect(output.map(({ data }) => data.length)).toEqual(Array(250).fill(6_666_668));
    expect(process.memoryUsage().rss - before).toBeLessThan(200e6);
  });

  test('long output keeps its head, its tail, its images and the variables', async () => {
    const { output, error, state } = await run(
      [
        'print("a" + "é" * 100_000)\ninspect(Image(await tools.get()))\nprint("😀" * 100_000 + "z")',
        'console.log("a" + "é".repeat(1e5)); inspect(new Image(await tools.get())); console.log("😀".repeat(1e5) + "z")',
      ],
      { get: () => png },
    );
    expect([error, state, output.map(({ type }) => type)]).toEqual([undefined, 'kept', ['text', 'image', 'text']]);
    const [, head, count] = /^(aé+)\n\[\.\.\. (\d+) characters left out.*\n$/.exec(output[0].text);
    expect(output[2].text).toMatch(/^😀{200,250}z\n$/u);
    expect(head.length + Number(count) + output[2].text.length).toBe(300_004);
  });
});
