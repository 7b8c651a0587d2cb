const ROWS = Array.from({ length: 20_000 }, (_, id) => ({
  id,
  name: `customer number ${id}`,
  email: `user${id}@example.com`,
  score: (id % 1000) / 8,
  active: id % 3 === 0,
}));
const nest = (depth) => (depth === 0 ? 1 : { child: nest(depth - 1) });
const DATA = {
  rows: ROWS,
  text: 'A line of "quoted" text, and its end.\n'.repeat(55_000),
  unicode: Array.from({ length: 30_000 }, (_, index) => `Ünïcödé 文字化けしない 🙂 строка ${index}`),
  numbers: Array.from({ length: 200_000 }, (_, index) => index * 1.37 + 0.001),
  deep: Array.from({ length: 2000 }, () => nest(60)),
  bigints: Array.from({ length: 50_000 }, (_, index) => 2n ** 62n + BigInt(index)),
};

export const functions = {
  add: async ({ a, b }) => a + b,
  load: async ({ name }) => DATA[name],
  count: async ({ data }) => data.length,
};

const calls = (count) => ({
  python: `total = 0\nfor i in range(${count}):\n    total = await tools.add({"a": total, "b": 1})\nreturn total`,
  typescript: `let total: number = 0;\nfor (let i = 0; i < ${count}; i++) total = await tools.add({ a: total, b: 1 });\nreturn total;`,
  expected: count,
});
const there = (name) => ({
  python: `data = await tools.load({"name": "${name}"})\nreturn len(data)`,
  typescript: `const data = await tools.load({ name: "${name}" });\nreturn data.length;`,
  expected: DATA[name].length,
});
const thereAndBack = (name) => ({
  python: `data = await tools.load({"name": "${name}"})\nreturn await tools.count({"data": data})`,
  typescript: `const data = await tools.load({ name: "${name}" });\nreturn await tools.count({ data });`,
  expected: DATA[name].length,
});

export const workloads = {
  one: { python: 'return 1', typescript: 'return 1', expected: 1 },
  oneCall: calls(1),
  tenCalls: calls(10),
  sequence: calls(2000),
  gather: {
    python: 'import asyncio\nreturn sum(await asyncio.gather(*[tools.add({"a": i, "b": 1}) for i in range(1000)]))',
    typescript:
      'const all = await Promise.all(Array.from({ length: 1000 }, (_, a) => tools.add({ a, b: 1 })));\nreturn all.reduce((a, b) => a + b);',
    expected: 500_500,
  },
  rowsIn: there('rows'),
  rowsInAndOut: thereAndBack('rows'),
  loop: {
    python: 'total = 0\nfor i in range(3_000_000):\n    total += i * i % 7\nreturn total',
    typescript: 'let total = 0;\nfor (let i = 0; i < 3_000_000; i++) total += (i * i) % 7;\nreturn total;',
    expected: 5_999_999,
  },
  text: thereAndBack('text'),
  unicode: thereAndBack('unicode'),
  numbers: thereAndBack('numbers'),
  deep: thereAndBack('deep'),
  bigints: thereAndBack('bigints'),
  printing: {
    python: 'for i in range(20000):\n    print("line", i)\nreturn 1',
    typescript: 'for (let i = 0; i < 20000; i++) console.log("line", i);\nreturn 1;',
    expected: 1,
  },
};

/** Runs a program on anything with the runtime interface, and gives its value. */
export function runner(runtime, extra = {}) {
  return (program) => async () => {
    const result = await runtime.run(
      runtime.resolve({ program, bindings: [{ global: 'tools', functions }], ...extra }),
    );
    if (result.error) throw new Error(result.error.message);
    return result.value;
  };
}
