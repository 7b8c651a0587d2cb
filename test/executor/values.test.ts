import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { bytesSchema, imageSchema, ToolImage } from '../../src/index.js';
import { SMALL_PNG } from '../../src/testing/conformance/programs.js';
import { languages, sharedRuntime } from '../support/backends.js';
import { errorOf, harness, tool } from '../support/executor.js';

class Decimal {
  toJSON = () => '1.10';
}
const when = new Date('2030-01-31T09:30:00Z');

describe.each(languages)('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend, { retainState: true });

  test.each([
    ['no schema', undefined],
    [
      'the schema of what it has',
      z.object({ when: z.date(), rows: z.array(z.object({ price: z.instanceof(Decimal) })), data: bytesSchema() }),
    ],
    [
      'the schema of what crosses',
      z.object({ when: z.string(), rows: z.array(z.object({ price: z.string() })), data: bytesSchema() }),
    ],
  ])('dates, decimals, rows and bytes come from a tool with %s', async (_, output) => {
    const row = new (class {
      price = new Decimal();
      toJSON() {
        return { price: this.price };
      }
    })();
    const { run } = harness(runtime, [
      tool('get', () => ({ when, rows: [row], data: Buffer.from([0, 255]) }), { output }),
    ]);
    const result = await run([
      'r = await tools.get()\nreturn {**r, "data": list(r["data"])}',
      'const r = await tools.get(); return { ...r, data: [...r.data] }',
    ]);
    expect(result.run.value).toEqual({ when: when.toISOString(), rows: [{ price: '1.10' }], data: [0, 255] });
  });

  test('a fault in a result is worded for the developer, and the model is told whose it is', async () => {
    const { run, events } = harness(runtime, [tool('get', () => ({ ids: new Set() }))]);
    expect((await run(errorOf('tools.get()'))).text).toBe(
      'get ran, but its result is invalid. The fault is in the tool, and not in this call.',
    );
    expect(events[1].error.message).toContain('$.ids is a Set');
  });

  test('a z.date() parameter is declared and given as text', async () => {
    const got = [];
    const parameters = z.object({ at: z.array(z.date().nullable()), note: z.string() });
    const { run, executor } = harness(runtime, [tool('put', (args) => void got.push(args), { parameters })]);
    const call = (at) => `tools.put({"at": ${JSON.stringify(at)}, "note": "2030-01-31"})`;
    await run(`await ${call(['2030-01-31T10:30:00+01:00', '2030-01-31T09:30:00.000000'])}`);
    expect(got).toEqual([{ at: [when, when], note: '2030-01-31' }]);
    expect((await run(errorOf(call(['2030-02-30'])))).text).toContain('$.at[0]: must be a date and time');
    expect(executor.prompt().system).toMatch(/at: (list\[str \| None\]|\(string\|null\)\[\])/);
  });

  test('bytes and images go to a tool where its schema takes them, and the log holds neither', async () => {
    const got = [];
    const parameters = z.object({
      raw: bytesSchema(),
      text: z.base64(),
      image: imageSchema(),
      note: z.string().optional(),
    });
    const json = {
      type: 'object',
      properties: { a: { $ref: '#/$defs/b' } },
      $defs: { b: { type: 'string', format: 'byte' } },
    };
    const { run, events, executor } = harness(runtime, [
      tool('png', () => Buffer.from(SMALL_PNG, 'base64')),
      tool('put', (args) => void got.push(args), { parameters }),
      tool('json', (args) => void got.push(args), { parameters: json }),
    ]);
    const { text } = await run([
      'b = await tools.png()\nawait tools.put(raw=b, text=b, image=Image(b))\nawait tools.json(a=bytearray(b))\nawait tools.put(raw=b, text=b, image=b, note=b)',
      'const b = await tools.png(); await tools.put({ raw: b, text: b, image: Image(b) }); await tools.json({ a: b }); await tools.put({ raw: b, text: b, image: b, note: b })',
    ]);
    const image = new ToolImage({ mimeType: 'image/png', data: SMALL_PNG });
    expect(got).toStrictEqual([
      { raw: new Uint8Array(Buffer.from(SMALL_PNG, 'base64')), text: SMALL_PNG, image },
      { a: SMALL_PNG },
    ]);
    expect(text).toMatch(
      /\$\.image: is bytes, and must be an Image.*\n- \$\.note: is bytes, which the tool does not take/,
    );
    expect(events[2].arguments.raw).toMatch(/^\[\d+ bytes #\w+\]$/);
    expect(text + JSON.stringify(events)).not.toContain(SMALL_PNG);
    expect(executor.prompt().system).toMatch(/raw: (bytes|Uint8Array)/);
  });

  test('one refusal names every kind of fault, and its one line mends them all', async () => {
    const { run } = harness(runtime, [tool('put', (args) => args)]);
    await run([
      'import datetime\nvalue = dict(rows=[dict(at=datetime.date(2030, 1, 31), n=float("nan"))] * 2, tags={"a"}, by={1: 2})',
      'const value = { rows: Array(2).fill({ at: new Date("2030-01-31"), n: NaN }), tags: new Set(["a"]), by: new Map([[1, 2]]) }',
    ]);
    expect((await run(errorOf('tools.put(value)'))).text).toMatch(
      /\$\.rows\[0\]\.at is a date, \$\.rows\[0\]\.n is NaN, \$\.tags is a set, \$\.by is a (dict with an int key|Map), .*`jsonable\(/i,
    );
    const row = { at: expect.stringMatching(/^2030-01-31/), n: null };
    expect((await run('return await tools.put(jsonable(value))')).run.value).toEqual({
      rows: [row, row],
      tags: ['a'],
      by: { 1: 2 },
    });
  });

  test('jsonable drops no entry whose key would be the same string as another', async () => {
    const { text } = await harness(runtime, []).run([
      'jsonable({1: "a", "1": "b"})',
      'jsonable(new Map([[1, "a"], ["1", "b"]]))',
    ]);
    expect(text).toMatch(/Two keys of a (dict|Map) would be the same string/);
  });

  test('a returned value that is not JSON, or is too large, is shown', async () => {
    const { run } = harness(runtime, []);
    const shown = await run([
      'import datetime\nreturn {"at": datetime.date(2030, 1, 31)}',
      'return { at: new Date("2030-01-31") }',
    ]);
    expect([shown.isError, shown.text]).toEqual([false, expect.stringMatching(/at.*2030.*31/)]);
    expect((await run(['return "a" * 2_000_000 + "z"', 'return "a".repeat(2e6) + "z"'])).text).toMatch(
      /^a+\n.*left out.*\na+z$/,
    );
  });

  test('output past the limit costs neither the run nor its variables, and the count of what is left out is true', async () => {
    const { run } = harness(runtime, []);
    const { text, isError } = await run([
      'n = 7\nprint("a" * 5_000_000 + "z")',
      'const n = 7; console.log("a".repeat(5e6) + "z")',
    ]);
    const [, head, count, tail] = /^(a+)\n\[\.\.\. (\d+) characters.*\n(a+z)$/.exec(text);
    expect([isError, head.length + Number(count) + tail.length]).toEqual([false, 5_000_001]);
    expect((await run('return n')).text).toBe('7');
  });
});
