import { describe, expect, test } from 'vitest';
import { nodes, sharedRuntime } from '../support/backends.js';

const PRELUDE = `const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const timers = require("timers/promises"), LONG = 600_000;
const race = (loser) => Promise.race([tools.echo(), loser]);
function withTimeout<T>(work: Promise<T>, ms: number): Promise<T> {
  let timer;
  const late = new Promise<never>((_, reject) => { timer = setTimeout(() => reject(new Error(\`over \${ms} ms\`)), ms) });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}
`;
const PAY = 'tools.pay({ id: 1 })';

// Each has the payments that are made. A run that waited for LONG or for `hang` would time out.
const CASES = [
  [
    'work after three uses of withTimeout',
    'for (let i = 0; i < 3; i++) await withTimeout(tools.echo(), LONG);\n[1, 2, 3].forEach(async (id) => { await tools.echo(); await tools.pay({ id }) })',
    [1, 2, 3],
  ],
  ['a sleep that lost', 'await race(sleep(LONG))'],
  ['a timer that rejects', 'await race(new Promise((_, reject) => setTimeout(reject, LONG)))'],
  ['a timer that makes an error', 'await race(new Promise((_, no) => setTimeout(() => no(new Error("a (b)")), LONG)))'],
  ['a sleep that goes on to throw', 'await race(sleep(LONG).then(() => { throw new Error("late") }))'],
  ['a sleep from an async function', 'await race((async () => sleep(LONG))())'],
  ['an async loser that throws', 'await race((async () => { await sleep(LONG); throw new Error(`over ${LONG}`) })())'],
  [
    'an async loser that gives a value',
    'async function nap(ms = 1) { await tools.echo(); await sleep(ms); return null } await race(nap(LONG))',
  ],
  [
    'an async loser whose caller pays',
    `await race((async () => { await sleep(40); throw 0 })().catch(() => ${PAY}))`,
    [1],
  ],
  [
    'an async loser that pays in finally',
    `await race((async () => { try { await sleep(40) } finally { ${PAY} } })())`,
    [1],
  ],
  ['an async loser that awaits its payment', 'await race((async () => { await tools.paySlowly({ id: 1 }) })())', [1]],
  [
    'a loser that settles an unseen promise',
    `let go, no; Reflect.construct(Promise, [(a, b) => { go = a; no = b }]).then(() => ${PAY}); const nap = sleep(60); await race(Promise.resolve().then(() => { nap.then(go, no) }).then(() => nap))`,
    [1],
  ],
  ['an executor given by name', 'const start = (done) => setTimeout(done, LONG); await race(new Promise(start))'],
  ['a slow call that lost', 'await race(tools.hang())'],
  ['a slow call under withTimeout', 'await withTimeout(tools.hang().then((row) => row.name), 5).catch(() => {})'],
  ['nested races', 'await race(Promise.race([sleep(LONG), Promise.all([tools.hang(), tools.hang()])]))'],
  ['Promise.any', 'await Promise.any([tools.fail(), tools.hang(), sleep(LONG), tools.echo()])'],
  [
    'a deadline that races share',
    'const end = sleep(LONG); await race(end); await Promise.race([end, tools.hang(), tools.echo()])',
  ],
  [
    'timers/promises',
    'await race(timers.setTimeout(LONG)); await race(timers.setTimeout(LONG, 0, { signal: new AbortController().signal }))',
  ],
  [
    'AbortSignal.timeout',
    'const signal = AbortSignal.timeout(LONG); await race(new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason))))',
  ],
  [
    'a race in work that is not awaited',
    `void (async () => { await sleep(20); await race(sleep(LONG)); await ${PAY} })()`,
    [1],
  ],
  ['a payment beside losers', `await race(sleep(LONG)); await race(tools.hang()); sleep(40).then(() => ${PAY})`, [1]],
  ['a loser that goes on to pay', `await race(sleep(40).then(() => ${PAY}))`, [1]],
  ['a loser with a bound payment', 'await race(sleep(40).then(((id) => tools.pay({ id })).bind(null, 1)))', [1]],
  ['a loser that pays in finally', `await race(sleep(40).finally(() => ${PAY}))`, [1]],
  ['an async loser that goes on to pay', `await race((async () => { await sleep(40); await ${PAY} })())`, [1]],
  ['a loser whose timer pays', `await race(new Promise((done) => setTimeout(() => { ${PAY}; done() }, 40)))`, [1]],
  ['a loser that pays in a template', `await race(sleep(40).then(() => \`\${${PAY}}\`))`, [1]],
  [
    'a loser that other work awaits',
    `const nap = sleep(40); void (async () => { await nap; await ${PAY} })(); await race(nap)`,
    [1],
  ],
  [
    'a loser that is needed later',
    `const nap = sleep(80); await race(nap); require("fs").stat(".", () => nap.then(() => ${PAY}))`,
    [1],
  ],
  [
    'a loser in a race that is not over',
    `const nap = sleep(40); Promise.race([nap]).then(() => ${PAY}); await race(nap)`,
    [1],
  ],
  ['a timer with options that pays', `await race(timers.setTimeout(40, 0, {}).then(() => ${PAY}))`, [1]],
  ['a pool of bare calls', 'await Promise.race(new Set([tools.echo(), tools.paySlowly({ id: 1 })]))', [1]],
];

const DROPPED = [
  ['an interval', `setInterval(() => ${PAY}, LONG); return 1`],
  ['a timer', `setTimeout(() => ${PAY}, LONG).unref()`],
  ['a timer', `setTimeout(() => ${PAY}, LONG); process.exit(0)`],
  ['a call', `tools.hang().then(() => ${PAY}); process.exit(0)`],
  ['a listener of AbortSignal.timeout', `AbortSignal.timeout(LONG).addEventListener("abort", () => ${PAY})`],
];

describe.each([
  ['fresh', undefined],
  ['retained', {}],
])('%s', async (_, stateOwner) => {
  const { run } = await sharedRuntime(nodes[0], { retainState: stateOwner !== undefined });

  async function attempt(code) {
    const paid = [];
    const pay = ({ id }) => void paid.push(id);
    const paySlowly = (argument) => new Promise((resolve) => setTimeout(resolve, 40, argument)).then(pay);
    const tools = { pay, paySlowly, hang: () => new Promise(() => {}) };
    const { error, notes } = await run(code, { stateOwner, tools, timeoutMs: 5000 });
    return { error, notes, paid };
  }

  test.each(CASES)('%s', async (_, code, ...[paid]) => {
    expect(await attempt(`${PRELUDE}${code};\nreturn 1`)).toEqual({ paid: Array.isArray(paid) ? paid : [] });
  });

  test.each(DROPPED)('a note tells of %s that is left: %s', async (what, code) => {
    const notes = [expect.stringContaining(`ended with ${what} still pending`)];
    expect(await attempt(`const LONG = 600_000; ${code}`)).toEqual({ notes, paid: [] });
  });

  test('promises behave as usual in a program that races', async () => {
    const code = `class Sub extends Promise {}
const p = Promise.race([1]), sub = new Sub((resolve) => resolve(2));
return [Promise.resolve(p) === p, p instanceof Promise, sub.then() instanceof Sub, Sub.all([]) instanceof Sub, await sub, await Promise.all(5).catch((error) => error.name)]`;
    expect((await run(code, { stateOwner })).value).toEqual([true, true, true, true, 2, 'TypeError']);
  });
});
