import { mkdtempSync, rmSync } from 'node:fs';
import { getPriority, setPriority, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import * as typescript from '../../src/runtime/backends/typescript.js';
import { Channel } from '../../src/runtime/connection/channel.js';
import { Worker } from '../../src/runtime/connection/worker.js';
import { Spares } from '../../src/runtime/spares.js';
import { nodes, ownRuntime, sharedRuntime } from '../support/backends.js';
import { harness, tool } from '../support/executor.js';

// On a busy machine the host may give up compiling a program, which then gets a process to itself.
// So its clock stands still here.
const { compileIfQuick } = typescript;
vi.spyOn(typescript, 'compileIfQuick').mockImplementation((source, facts) => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  try {
    return compileIfQuick(source, facts);
  } finally {
    clock.mockRestore();
  }
});
const sent = vi.spyOn(Channel.prototype, 'send');
const listen = vi.spyOn(Worker.prototype, 'listen');

/** The process that was last sent a program, other than one that warms a spare. */
function lastPid() {
  const index = sent.mock.calls.findLastIndex(([frame]) => frame.includes('"name":"program"'));
  return listen.mock.contexts.findLast(({ channel }) => channel === sent.mock.contexts[index]).pid;
}

const functions = {
  echo: (value) => value,
  fail: () => Promise.reject(new Error('it broke')),
  big: () => ({ list: [{ n: 2n ** 70n }] }),
  bytes: () => ({ data: new Uint8Array([104, 105]) }),
  never: () => new Promise(() => {}),
};
const bindings = [
  { global: 'tools', functions, errorClass: { name: 'ToolCallError', memberNameProperty: 'toolName' } },
];

// Spelled so, they pass for plain programs, and isolation must hold all the same.
const NAMES = `const [P, C, U] = ['proto' + 'type', 'constr' + 'uctor', '__pro' + 'to__'];`;
const ESCAPE = `const outer = (() => {})[C]('return globalThis')();`;

const LOOK = `${NAMES}
  const outer = (() => { try { console.log('%j', 1n) } catch (error) { return error } })();
  const holders = [{}, [], '', () => {}, new Map(), Promise.resolve(), new Error(), [].values(), Math, JSON, Object,
    tools.echo, tools.echo.raw, console.log, inspect, ToolCallError, new ToolCallError(), outer, outer[C], outer[U][U][U][C]];
  const seen = [RegExp.$1, holders.flatMap((holder, index) => (holder.left === undefined ? [] : index))];
  console.log({ a: { b: { c: { d: [1, 2].map((n) => n * 2) } } } });
  for (let turn = 0; turn < 3; turn++) seen.push(await tools.echo({ turn }));
  return [...seen, JSON.stringify([1]), Math.max(1, 2), await tools.fail().catch((error) => error.stack)];`;

const [KEPT, ENDED] = [true, false];
const RESIDUES = [
  ['built-in prototypes', KEPT, `for (const each of [{}, [], '', () => {}, new Map(), [].values()]) each[U].left = 1`],
  ['replaced built-ins', KEPT, `JSON.stringify = Math.max = [][U].map = Promise[P].then = () => 'left'`],
  ['frozen built-ins', KEPT, 'for (const each of [Object[P], Array[P], Error, Promise]) Object.freeze(each)'],
  ['the last match', KEPT, `/(left)/.test('left')`],
  ['bindings', KEPT, 'tools.echo.left = tools.echo.raw.left = ToolCallError.left = ToolCallError[P].left = 1'],
  ['the classes of errors', KEPT, `ToolCallError[U][P].left = 1; Error['stack' + 'TraceLimit'] = 0`],
  ['printers', KEPT, 'console.log.left = inspect.left = console.log[U].left = 1; console.log = () => {}'],
  ['a waiting promise', KEPT, `void new Promise(() => {}).then(() => console.log('left'))`],
  ['a failure', KEPT, `(async () => { for (let n = 0; n < 1e4; n++) await 0; console.log('left') })(); throw 1`],
  ['a late rejection', KEPT, `return { get a() { Promise.reject(new Error('left')); return 1 } }`],
  [
    "the worker's built-ins",
    KEPT,
    `let stray; try { console.log('%j', 1n) } catch (error) { stray = error }
    const Outer = stray[U][U][U][C];
    for (const each of [stray[U], stray[C], Outer, Outer[P], Outer[U], Outer.keys({})[U], Outer.keys({}).values()[U]])
      try { each.left = 1; console.log('changed') } catch {}`,
  ],
  ['endless microtasks', ENDED, '(async () => { for (;;) await 0 })(); throw 1'],
  ['an open call', ENDED, 'tools.never(); throw 1'],
  ['much garbage', ENDED, 'Math.left = new Uint8Array(70e6)'],
  ['bytes from a tool', ENDED, '(await tools.bytes()).data[U].left = 1'],
  ['a global', ENDED, `${ESCAPE} outer.left = outer.process.env.LEFT = 1`],
  ['a timer', ENDED, `${ESCAPE} outer.setInterval(() => console.log('left'), 1); return 1`],
  ['a listener', ENDED, `${ESCAPE} outer.process.on('uncaughtException', () => {})`],
  ['a module', ENDED, `${ESCAPE} outer.require('node:util').inspect.defaultOptions.depth = 0`],
  [
    'a hook of Node',
    ENDED,
    `console.log({ [Symbol['for']('nodejs.util.inspect.custom')]: (_, __, f) => (f.left = 1) })`,
  ],
  ['a formatter of stacks', ENDED, `Error['prepareStack' + 'Trace'] = (_, sites) => sites`],
  ['the base of a compiler', ENDED, `(async () => {})[C][U]('return 1')`],
  ["the worker's compiler", ENDED, `try { console.log('%j', 1n) } catch (error) { error[C][C]('return process')() }`],
  [
    'a forged word that it is ready',
    ENDED,
    `${ESCAPE} const { writeSync } = outer.require('node:fs');
    const frame = (kind) => writeSync(4, Uint8Array.of(0, 0, 0, 0, kind, 2, 0, 0, 0, 0, 0, 0, 0));
    frame(16);`,
  ],
];

const SAME_MEANING = [
  'const error = new RangeError("a"); console.log(error, Object.keys(Error)); return error.stack',
  'const row = await tools.echo({ a: [1] }); return [row instanceof Object, row.a instanceof Array, tools.echo() instanceof Promise]',
  'const { list } = await tools.big(); list[0].toString = 1; console.log(list); return [list instanceof Array, list[0]]',
  `const { data } = await tools.bytes(); console.log(data); try { data.readInt32LE() } catch (error) { console.log(error instanceof RangeError) }
  return [data instanceof Uint8Array, data.buffer instanceof ArrayBuffer, data.toString()]`,
  'try { await tools.fail() } catch (error) { console.log(error); return [error instanceof ToolCallError, error instanceof Error] }',
  'try { tools.ecko() } catch (error) { return [error instanceof TypeError, error.message] }',
  'tools.fail(); return 1',
  'try { console.log("%j", 1n) } catch (error) { return [error instanceof TypeError, error instanceof Object] }',
  'const row = tools.echo({}); row.items.map((item) => item)',
  'function f() { throw new AggregateError([new RangeError("a")], "b", { cause: new Error("c") }) }\nf()',
  'class Late extends Error { constructor() { super("late") } }\nawait Promise.reject(new Late())',
  'JSON.stringify({ n: 1n })',
  'await tools.echo({ at: new Date(0), set: new Set([1]), error: new Error("x") })',
  'return new ArrayBuffer(1)',
  'const f = () => f(); try { f() } catch (error) { return error instanceof RangeError }',
  'console.error("%s: %d", "a", 1, new Map([[1, new Set([2])]]), /a/, new Date(0), class A {}, async () => {}, tools, tools.echo, console.log)',
  'for (let line = 0; line < 3000; line++) console.log("x".repeat(10), line)',
  'async function main() { return (await tools.echo({ n: 1 })).n }\nmain()',
  'export default () => new Intl.NumberFormat("de").format(1234.5)',
  '(async () => { for (let n = 0; n < 9; n++) console.log(await n) })(); throw new Error("first")',
  `return (() => {})['constr' + 'uctor']('return [typeof process.pid, typeof tools, typeof Proxy, new URL("a:b").href]')()`,
];

describe.each(nodes)('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend, { maxMemoryMb: 512 });

  async function run(program, agent, request = {}, recording = undefined) {
    await nextTurn();
    const observer = { agent, lenient: true, recording };
    const { value, logs, error } = await runtime.run(runtime.resolve({ program, bindings, ...request }), observer);
    return { pid: lastPid(), outcome: { value, logs, error } };
  }

  /** An agent that has a process, which it gets with its second program. */
  async function settledAgent() {
    const agent = {};
    await run('return 1', agent);
    return { agent, pid: (await run('return 1', agent)).pid };
  }

  const clean = (await run(LOOK)).outcome;
  const { agent } = await settledAgent();

  test.each([
    ['the time', KEPT, '[Date.now(), +new Date(), Date(), format.format(), format.formatToParts()]'],
    ['random numbers', ENDED, `[Math['ran' + 'dom'](), Math['ran' + 'dom']()]`],
  ])('a realm replays %s as a new process recorded them', async (_, isKept, values) => {
    const program = `${NAMES} const format = new Intl.DateTimeFormat('en', { fractionalSecondDigits: 3 });
      const given = [Date, Date.now, Math['ran' + 'dom'], format.format, format.formatToParts];
      return [given.every((each) => each[U] === Object[U]), ${values}]`;
    const chunks = [];
    const recording = { seed: 'seed', chunks, replies: 0, append: (chunk) => chunks.push(chunk) };
    const first = await run(program, undefined, {}, recording);
    const { agent, pid } = await settledAgent();
    expect(first.outcome.value[0]).toBe(true);
    expect(await run(program, agent, {}, recording)).toEqual({ pid, outcome: first.outcome });
    expect((await run('return 1', agent)).pid === pid).toBe(isKept);
  });

  test.skipIf(getPriority() === 19)('a process that is left with a low priority is not kept', async () => {
    const { agent, pid } = await settledAgent();
    setPriority(pid, 19);
    await run('return 1', agent);
    expect((await run('return 1', agent)).pid).not.toBe(pid);
  });

  test('a run counts towards more spares only if it ends its process', async () => {
    const { agent } = await settledAgent();
    const noteRun = vi.spyOn(Spares.prototype, 'noteRun');
    onTestFinished(() => noteRun.mockRestore());
    for (const program of ['return 1', 'await tools.bytes()', 'return 1']) await run(program, agent);
    expect(noteRun).toHaveBeenCalledOnce();
  });

  test('the program that looks for residue works', () => {
    expect(clean.value.slice(0, 3)).toEqual(['', [], { turn: 0 }]);
  });

  test.each(RESIDUES)('the next run sees nothing of %s', async (_, isKept, program) => {
    const before = await run('return 1', agent);
    const first = await run(`${NAMES} ${program}`, agent);
    const second = await run(LOOK, agent);
    expect(first.outcome.error?.message ?? '').not.toMatch(/Error|worker/);
    expect(first.outcome.logs).not.toContain('changed');
    expect(second.outcome).toEqual(clean);
    expect([first.pid === before.pid, second.pid === first.pid]).toEqual([true, isKept]);
  });

  test.each(SAME_MEANING)('a realm gives what a process does: %s', async (program) => {
    const { pid } = await run('return 1', agent);
    expect(await run(program, agent)).toEqual({ pid, outcome: (await run(program)).outcome });
  });

  test.each([
    'globalThis.left = 1',
    'return typeof process.pid',
    'import { sep } from "node:path"; return sep',
    'await new Promise((resolve) => setTimeout(resolve))',
    'console.group()',
    'Error = class extends Error {}',
    'return typeof Symbol.dispose',
    'function f(require) {} return typeof require',
    'return typeof unheardOf',
  ])('a program that needs more has a process to itself: %s', async (program) => {
    const { pid } = await run('return 1', agent);
    const other = await run(program, agent);
    expect(other.outcome.error).toBeUndefined();
    expect([other.pid === pid, (await run('return 1', agent)).pid === pid]).toEqual([false, true]);
  });

  test('no process serves two agents, two policies, two folders, or a run with no agent', async () => {
    const cwd = mkdtempSync(join(tmpdir(), 'realms-'));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    const [first, second] = [await settledAgent(), await settledAgent()];
    const others = [
      await run('return 1'),
      await run('return 1'),
      await run('return 1', first.agent, { cwd }),
      await run('return 1', first.agent, { sandboxPolicy: { mode: 'read-only', network: true } }),
    ];
    expect(new Set([first, second, ...others].map(({ pid }) => pid)).size).toBe(6);
    for (const each of [first, second]) expect((await run('return 1', each.agent)).pid).toBe(each.pid);
  });

  test('a run that is stopped, or a process that dies while it waits, costs the next run nothing', async () => {
    expect((await run('for (;;);', agent, { timeoutMs: 50 })).outcome.error.kind).toBe('timeout');
    process.kill((await run('return 1', agent)).pid, 'SIGKILL');
    expect((await run(LOOK, agent)).outcome).toEqual(clean);
  });
});

test('an executor shares a process only among the runs of an agent that it was told of', async () => {
  const { runtime } = await ownRuntime(nodes[0]);
  const [one, another] = [0, 1].map(() => harness(runtime, [tool('ping', () => 'pong')]));
  async function pidsOf({ run }, agent) {
    const pids = [];
    for (let count = 0; count < 3; count++) {
      await nextTurn();
      expect((await run('return tools.ping()', { agent })).text).toBe('pong');
      pids.push(lastPid());
    }
    return pids;
  }
  const all = [await pidsOf(one, 'ada'), await pidsOf(one, {}), await pidsOf(another, 'ada'), await pidsOf(one)];
  expect(all.map((pids) => new Set(pids).size)).toEqual([2, 2, 2, 3]);
  expect(new Set(all.flat()).size).toBe(9);
});
