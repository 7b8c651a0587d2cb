import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { languages, sharedRuntime } from '../support/backends.js';
import { errorOf, harness, tool } from '../support/executor.js';

const nested = (hook) => (call, output) => (call.parentCallId ? hook(call, output) : undefined);
const forNested = (decision) => (call) => (call.parentCallId ? decision : 'allow');

describe.each(languages)('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend);
  const schemas = {
    zod: z.object({ query: z.string(), limit: z.int().optional(), page: z.int() }),
    json: {
      type: 'object',
      properties: { query: { type: 'string' }, limit: { type: 'integer' }, page: { type: 'integer' } },
      required: ['query', 'page'],
    },
  };

  test.each([{ value: undefined }, { content: undefined }])(
    'a replacement of %o withholds the result',
    async (decision) => {
      const { run } = harness(runtime, [tool('secret', () => 'hunter2')], { outputPolicy: nested(() => decision) });
      expect((await run(errorOf('tools.secret()'))).text).toMatch(
        /^secret ran, but the output policy failed: its replacement is undefined/,
      );
    },
  );

  test("a tool that changes a date changes neither the schema's default nor what hooks see", async () => {
    const parameters = z.object({ at: z.date().default(new Date(0)) });
    const seen = [];
    const { run } = harness(runtime, [tool('move', ({ at }) => at.setTime(+at + 1), { parameters })], {
      outputPolicy: nested((call) => void seen.push(+call.arguments.at)),
    });
    await run('await tools.move()');
    expect([(await run('return await tools.move()')).text, seen]).toEqual(['1', [0, 0]]);
  });

  test.each(Object.keys(schemas))('%s: every violation is listed, with the signature', async (kind) => {
    const { run, events } = harness(runtime, [tool('search', () => 1, { parameters: schemas[kind] })]);
    const { text } = await run(errorOf('tools.search({"query": 5, "limt": 3})'));
    expect(text).toMatch(/\$\.query: .*string/);
    expect(text).toMatch(/\$\.page: /);
    expect(text).toContain('$.limt: there is no such field. Did you mean "limit"?');
    expect(text).toMatch(/Usage: await tools\.search\(.*query: str/);
    expect(events[1].error.code).toBe('INVALID_ARGS');
    for (const call of ['tools.search("x")', 'tools.search("x", 2)'])
      expect((await run(errorOf(call))).text).toMatch(/Usage: await tools\.search\(/);
  });

  test('no key is dropped in silence inside a union, a record or a tuple', async () => {
    const [plain, careful] = [z.object({ k: z.literal('a') }), z.object({ k: z.literal('b'), dryRun: z.boolean() })];
    const renamed = z.object({ old: z.number() }).transform(({ old }) => ({ id: old }));
    const parameters = z.object({
      tagged: z.discriminatedUnion('k', [careful, plain]).optional(),
      first: z
        .union([z.object({ id: z.number() }), z.object({ id: z.number(), dryRun: z.boolean() }), renamed])
        .optional(),
      inside: z.record(z.string(), z.tuple([plain])).optional(),
    });
    const { run } = harness(runtime, [tool('t', (args) => args, { parameters })]);
    const attempt = async (args) => (await run(`return await tools.t(${JSON.stringify(args)})`)).text;
    expect(await attempt({ tagged: { k: 'a', dryRun: 1 } })).toContain('$.tagged.dryRun: there is no such field');
    expect(await attempt({ first: { id: 1, dryRun: 1 } })).toContain('$.first.dryRun: there is no such field');
    expect(await attempt({ inside: { x: [{ k: 'a', dryRun: 1 }] } })).toContain('$.inside.x[0].dryRun');
    expect(await attempt({ tagged: { k: 'a' }, first: { old: 2 } })).toBe('{"tagged":{"k":"a"},"first":{"id":2}}');
  });

  test('a small integer satisfies a bigint schema, and needsApproval may be a boolean', async () => {
    const extra = { parameters: z.object({ ids: z.array(z.int64()) }), needsApproval: true };
    const asked = [];
    const { run } = harness(runtime, [tool('t', ({ ids }) => typeof ids[0], extra)], {
      approve: ({ name }) => asked.push(name) > 0,
    });
    expect([(await run('await tools.t({"ids": [5]})')).text, asked]).toEqual(['bigint', ['t']]);
  });

  test('the steps run in order, on arguments with their defaults', async () => {
    const log = [];
    const step = (name, answer) => nested(() => log.push(name) && answer);
    const body = (args) => [log.push('body'), args.list, args.n];
    const parameters = z.object({ list: z.array(z.number()), n: z.number().default(7) });
    const hooks = {
      policy: (call) => step('policy', 'ask')(call) ?? 'allow',
      approve: step('approve', true),
      guards: [step('guard')],
      outputPolicy: step('output'),
    };
    const { run, executor } = harness(runtime, [tool('t', body, { parameters })], hooks);
    executor.on('tool/ptc-dispatch-start', () => log.push('start'));
    expect((await run('return await tools.t({"list": [1]})')).text).toBe('[5,[1],7]');
    expect(log).toEqual(['start', 'policy', 'approve', 'guard', 'body', 'output']);
  });

  test.each([
    ['policy denies', { policy: forNested({ decision: 'deny', reason: 'not today' }) }, 'not today'],
    ['nobody can be asked', { policy: forNested('ask') }, 'nobody to ask'],
    ['approval is refused', { policy: forNested('ask'), approve: () => 'yes' }, 'not approved'],
    ['policy gives no answer', { policy: forNested(undefined) }, 'must answer'],
    ['a guard objects', { guards: [nested(() => 'too risky')] }, 'too risky'],
    ['a guard throws', { guards: [nested(() => Promise.reject(new Error('broken')))] }, 'broken'],
  ])('the body does not run when %s', async (_, hooks, reason) => {
    let ran = false;
    const body = () => {
      ran = true;
    };
    const { run, events } = harness(runtime, [tool('t', body)], hooks);
    expect((await run(errorOf('tools.t()'))).text).toContain(reason);
    expect([ran, events[1].error.code]).toEqual([false, 'DENIED']);
  });

  test.each([
    ['breaks its schema', () => ({ n: 'x' }), 'INVALID_TOOL_OUTPUT', /\$\.n: must be number/],
    ['is not JSON', () => ({ n: NaN }), 'INVALID_TOOL_OUTPUT', /\$\.n is NaN/],
    [
      'has a getter that throws',
      () => Object.defineProperty({}, 'n', { enumerable: true, get: () => JSON.parse('{') }),
      'INVALID_TOOL_OUTPUT',
      /\$\.n threw/,
    ],
    ['is a thrown object', () => Promise.reject({ status: 404 }), 'TOOL_FAILED', /status: 404/],
    ['is a thrown undefined', () => Promise.reject(), 'TOOL_FAILED', /undefined/],
  ])('a result that %s is an error that the program can catch', async (_, body, code, message) => {
    const { run, events } = harness(runtime, [tool('t', body, { output: { properties: { n: { type: 'number' } } } })]);
    expect((await run(errorOf('tools.t()'))).text).toMatch(
      code === 'INVALID_TOOL_OUTPUT' ? /fault is in the tool/ : message,
    );
    expect(events[1].error).toEqual({ code, message: expect.stringMatching(message) });
  });

  test.each([
    ['the value', ({ value }) => ({ value: { ...value, key: '***' } })],
    ['the content', ({ content }) => ({ content: content[0].text.replace('hunter2', '***') })],
    [
      'the content, and passes the value on',
      (output) => ({ ...output, content: output.content[0].text.replace('hunter2', '***') }),
    ],
    ['the value, and passes the content on', (output) => ({ ...output, value: { key: '***' } })],
  ])('when output policy redacts %s, neither program nor log sees the original', async (_, redact) => {
    const secret = tool('t', () => ({ key: 'hunter2' }), { meta: (value) => value });
    const { run, events } = harness(runtime, [secret], { outputPolicy: nested((_, output) => redact(output)) });
    expect((await run('return (await tools.t())["key"]')).text).toBe('***');
    expect(JSON.stringify(events)).not.toContain('hunter2');
  });

  test('output policy governs errors too, and one that throws blocks the result', async () => {
    const failing = tool('t', () => Promise.reject(new Error('hunter2')));
    expect(
      (
        await harness(runtime, [failing], { outputPolicy: nested(() => ({ content: 'hidden' })) }).run(
          errorOf('tools.t()'),
        )
      ).text,
    ).toBe('hidden');
    const broken = harness(runtime, [tool('t', () => 'hunter2')], {
      outputPolicy: nested(() => Promise.reject(new Error('oops'))),
    });
    expect((await broken.run(errorOf('tools.t()'))).text).toBe('t ran, but the output policy failed: oops');
  });

  test('events are plain JSON, paired by id, with frozen metadata', async () => {
    const { run, events, executor } = harness(runtime, [
      tool('t', () => ({ a: 1 }), { meta: (value) => ({ keys: Object.keys(value) }) }),
    ]);
    executor.on('tool/ptc-dispatch', () => JSON.parse('{'));
    executor.on('tool/ptc-dispatch-start', () => Promise.reject(new Error('late')));
    expect((await run(['return await tools.t(n=2**60)', 'return tools.t({ n: 2n ** 60n })'])).text).toBe('{"a":1}');
    const ids = { runId: events[0].runId, time: expect.any(Number) };
    const start = {
      ...ids,
      parentCallId: 'c',
      subCallId: 'c:ptc:1',
      name: 't',
      arguments: { n: '1152921504606846976' },
    };
    expect(JSON.parse(JSON.stringify(events))).toStrictEqual([
      { type: 'start', ...start },
      {
        type: 'settle',
        ...start,
        durationMs: expect.any(Number),
        isError: false,
        content: [{ type: 'text', text: '{"a":1}' }],
        meta: { keys: ['a'] },
      },
    ]);
    expect(Object.isFrozen(events[1].meta.keys)).toBe(true);
  });

  test.each([
    ['replaces', (event) => ({ ...event, arguments: {}, content: [] })],
    ['throws on', () => JSON.parse('{')],
    ['is async and rejects', async () => JSON.parse('{')],
    ['returns nothing for', () => {}],
  ])('a hook that %s the logged copy hides it, and changes no result', async (_, redactEvent) => {
    const { run, events } = harness(runtime, [tool('t', (args) => args.key)], { redactEvent });
    expect((await run('return await tools.t({"key": "hunter2"})')).text).toBe('hunter2');
    expect([events.map(({ name }) => name), JSON.stringify(events).includes('hunter2')]).toEqual([['t', 't'], false]);
  });

  test('a failed program lists its calls with effects, and the shapes of untyped results', async () => {
    const send = tool('send', ({ to }) => (to === 25 ? Promise.reject(new Error('bounced')) : null), {
      output: true,
      hasEffects: true,
    });
    const list = tool(
      'list',
      () => [
        { id: 1, title: 'private' },
        { id: 2, title: 'x', by: { 'a@b.c': 1.5 } },
      ],
      { isConcurrencySafe: true },
    );
    const source = [
      'await tools.list()\nfor to in range(30): await tools.send(to=to)',
      'await tools.list(); for (let to = 0; to < 30; to++) await tools.send({ to })',
    ];
    const { text } = await harness(runtime, [send, list]).run(source);
    const sends = (...all) => all.map((to) => `send({"to":${to}})`);
    const shape =
      runtime.language === 'python'
        ? 'list[{id: int, title: str, by?: dict[str, float]}]'
        : '{ id: number; title: string; by?: { [key: string]: number } }[]';
    expect(text.split('\n').slice(-4)).toEqual([
      `list returned: ${shape}`,
      'Calls with effects:',
      `- Completed (do not repeat), 25: ${sends(...Array(25).keys()).join(', ')}`,
      '- Failed, 1: send({"to":25})',
    ]);
  });
});
