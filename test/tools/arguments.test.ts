import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import * as z4 from 'zod';
import * as z3 from 'zod/v3';
import { hostileValues } from '../../bench/hostile-values.js';
import { createRuntime } from '../../src/index.js';
import { languages, sharedRuntime } from '../support/backends.js';
import { harness, tool } from '../support/executor.js';
import { root } from '../support/system.js';

const inZod = (z) =>
  z.object({
    cursor: z.coerce.string().optional(),
    note: z.string().nullable().optional(),
    rows: z
      .array(z.object({ id: z.number(), tag: z.string().optional() }))
      .nullable()
      .optional(),
    either: z.union([z.string(), z.array(z.number())]).optional(),
  });
const schemas = {
  'zod 4': inZod(z4),
  'zod 3': inZod(z3),
  'JSON Schema': {
    type: 'object',
    properties: {
      cursor: { type: 'string', default: null },
      note: { type: ['string', 'null'] },
      rows: { anyOf: [{ type: 'array', items: { $ref: '#/$defs/row' } }, { type: 'null' }] },
      either: { type: ['string', 'array'] },
    },
    $defs: {
      row: { type: 'object', properties: { id: { type: 'number' }, tag: { type: 'string' } }, required: ['id'] },
    },
  },
};

describe.each(languages)('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend);
  const send = (args) => {
    const text = JSON.stringify(JSON.stringify(args));
    return [`import json\nreturn await tools.t(json.loads(${text}))`, `return tools.t(JSON.parse(${text}))`];
  };

  test.each(Object.keys(schemas))('%s: needless nulls and JSON text are mended before policy', async (kind) => {
    const seen = [];
    const policy = (call) => seen.push(call.arguments) && 'allow';
    const { run } = harness(runtime, [tool('t', (args) => args, { parameters: schemas[kind] })], { policy });
    const sent = { cursor: null, note: null, rows: '[{"id": 1, "tag": null}]', either: '[1]' };
    const mended = { note: null, rows: [{ id: 1 }], either: '[1]' };
    const { run: summary } = await run(send(sent));
    expect([summary.value, seen.at(-1), summary.calls[0].arguments]).toStrictEqual([mended, mended, sent]);
    expect((await run(send({ rows: [{ id: null }] }))).text).toMatch(/\$\.rows\[0\]\.id: .*null/);
    expect((await run(send({ rows: '[{"id": 1' }))).text).toContain('$.rows: ');
    expect((await run(send({ rows: '[{"id": 1, "tag_": "x"}]' }))).text).toContain('Did you mean "tag"?');
  });

  test.each([
    ['zod', z4.object({ xs: z4.array(z4.number()) })],
    ['JSON Schema', { type: 'object' }],
  ])('%s: a tool may change its arguments, and nobody else sees that', async (_, parameters) => {
    const seen = [];
    const outputPolicy = (call) => void seen.push(call.arguments);
    const { run, events } = harness(runtime, [tool('t', ({ xs }) => xs.sort(), { parameters })], { outputPolicy });
    const sent = { xs: [2, 1] };
    const { run: summary } = await run(send(sent));
    expect(summary.value).toEqual([1, 2]);
    expect([seen[0], events[1].arguments, summary.calls[0].arguments]).toEqual([sent, sent, sent]);
    expect(Object.isFrozen(seen[0].xs)).toBe(true);
  });

  test('run_code needs only code, and takes a null as absent', async () => {
    const nulls = { description: null, timeoutMs: null, sandbox_permissions: null, justification: null };
    const calls = [{}, nulls].map((rest, id) => ({
      id: `c${id}`,
      name: 'run_code',
      arguments: { code: 'return 1', ...rest },
    }));
    const { results } = await harness(runtime, []).executor.execute({ calls });
    expect(results.map(({ run }) => run.value)).toEqual([1, 1]);
  });

  test("a zod 3 tool's schemas are declared, and its result is held to them", async () => {
    const extra = { parameters: z3.object({ city: z3.string() }), output: z3.object({ degrees: z3.number() }) };
    const { run, executor } = harness(runtime, [tool('t', () => ({ degrees: 'warm' }), extra)]);
    expect(executor.prompt().system).toMatch(/city: str/);
    expect(executor.prompt().system).toMatch(/degrees: (float|number)/);
    expect((await run(send({ city: 'Oslo' }))).run.calls[0].errorCode).toBe('INVALID_TOOL_OUTPUT');
  });
});

// Most of these once took minutes at this size, so the test's own time limit is the check. The benchmark measures stalls.
test('hostile values get the right answers', async () => {
  const runtime = await createRuntime({ language: 'python', retainState: true });
  const { run } = harness(
    runtime,
    hostileValues.map(({ tool }) => tool),
  );
  const answers = [];
  for (const { name, program } of hostileValues) answers.push([name, (await run(program(200_000))).text]);
  await runtime.dispose();
  expect(answers).toEqual(hostileValues.map(({ name, expected }) => [name, expected]));
});

test.runIf(process.env.POLYPTC_TEST_SLOW)(
  '15 million wrong items are refused on a 512 MB heap',
  async () => {
    const script = `
    import { createRuntime, PtcExecutor } from './dist/index.js';
    import { hostileValues } from './bench/hostile-values.js';
    const cases = hostileValues.filter(({ name }) => /^wrong_items(_zod3?)?$/.test(name));
    const ptcRuntime = await createRuntime({ language: 'typescript' });
    const executor = new PtcExecutor({ ptcRuntime, tools: cases.map(({ tool }) => tool) });
    for (const { name } of cases) {
      const code = 'return tools.' + name + '({ value: Array(15e6).fill(0) }).catch((error) => error.code)';
      const calls = [{ id: 'c', name: 'run_code', arguments: { code } }];
      console.log((await executor.execute({ calls })).results[0].run.value);
    }
    await ptcRuntime.dispose();`;
    const flags = ['--max-old-space-size=512', '--input-type=module'];
    const { stdout } = await execa(process.execPath, flags, { cwd: root, input: script });
    expect(stdout.split('\n')).toEqual(Array(3).fill('INVALID_ARGS'));
  },
  120_000,
);
