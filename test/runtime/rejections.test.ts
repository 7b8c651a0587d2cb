import { describe, expect, test } from 'vitest';
import { BindingRejection } from '../../src/core/binding-values.js';
import { backends, ownRuntime, sharedRuntime } from '../support/backends.js';

const rejecting = (details) => () => Promise.reject(new BindingRejection('pay', 'no', details));
const catching = ([python, typescript] = ['tools.pay()', 'tools.pay()']) => [
  `try: await ${python}\nexcept ToolCallError as error: return [error.code, error.data]`,
  `try { await ${typescript} } catch (error) { if (error instanceof ToolCallError) return [error.code ?? null, error.data ?? null] }`,
];
const nested = (depth) => (depth === 0 ? 0 : [nested(depth - 1)]);
const DATA = { id: 2n ** 70n, text: '\ud800', rows: [1.5, null] };

describe.each(backends)('$name', async (backend) => {
  const { run } = await sharedRuntime(backend, { maxMessageBytes: 10_000 });

  test.each([
    ['a code and data', rejecting({ code: 'LIMIT', data: DATA }), ['LIMIT', DATA]],
    ['data that is false', rejecting({ data: false }), [null, false]],
    ['data that is not JSON', rejecting({ code: 'LIMIT', data: { at: new Date(0) } }), ['LIMIT', null]],
    ['data that is too large', rejecting({ code: 'LIMIT', data: 'x'.repeat(10_001) }), ['LIMIT', null]],
    ['data that is too deep', rejecting({ code: 'LIMIT', data: nested(256) }), ['LIMIT', null]],
    ["a host's own error", () => Promise.reject(Object.assign(new Error('no'), { code: 'ENOENT' })), [null, null]],
    ['a result that cannot cross', () => new Map(), ['INVALID_TOOL_OUTPUT', null]],
  ])('what a program catches after %s', async (_, pay, expected) => {
    expect((await run(catching(), { tools: { pay } })).value).toEqual(expected);
  });

  test('an argument that cannot be sent is INVALID_ARGS', async () => {
    const { value } = await run(catching(['tools.echo({1})', 'tools.echo(new Set())']));
    expect(value).toEqual(['INVALID_ARGS', null]);
  });

  test('a function that never existed, or no longer does, is UNKNOWN_TOOL', async () => {
    const own = await ownRuntime(backend, { retainState: true });
    const stateOwner = {};
    const absent = [
      'saved = tools.pay\ntry: tools.absent()\nexcept AttributeError as error: return error.code',
      'const saved = tools.pay; try { tools.absent() } catch (error) { return error.code }',
    ];
    expect((await own.run(absent, { stateOwner, tools: { pay: () => null } })).value).toBe('UNKNOWN_TOOL');
    expect((await own.run(catching(['saved()', 'saved()']), { stateOwner })).value).toEqual(['UNKNOWN_TOOL', null]);
  });

  test.each([
    ['code', ['pay', 1]],
    ['data', ['LIMIT', 'pay']],
  ])("a memberNameProperty of %s holds the function's name", async (memberNameProperty, expected) => {
    const functions = { pay: rejecting({ code: 'LIMIT', data: 1 }) };
    const bindings = [{ global: 'tools', functions, errorClass: { name: 'ToolCallError', memberNameProperty } }];
    expect((await run(catching(), { bindings })).value).toEqual(expected);
  });

  test("a tool's code is not taken for a refusal by the sandbox", async () => {
    const { error, sandbox } = await run('await tools.pay()', { tools: { pay: rejecting({ code: 'EACCES' }) } });
    expect([error.kind, error.message.includes('Hint'), sandbox.denied]).toEqual(['exception', false, false]);
  });
});
