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
  manyRows: Array(10).fill(ROWS).flat(),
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
  manyRowsInAndOut: thereAndBack('manyRows'),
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
export function runner(runtime, { agent, ...extra } = {}) {
  return (program) => async () => {
    const result = await runtime.run(
      runtime.resolve({ program, bindings: [{ global: 'tools', functions }], ...extra }),
      agent && { agent },
    );
    if (result.error) throw new Error(result.error.message);
    return result.value;
  };
}

/** The rows that every backend gets, each with how it is measured. */
export const SHAPES = [
  ['2,000 calls in sequence', workloads.sequence, {}],
  ['1,000 calls at once', workloads.gather, {}],
  ['2 MB of rows in', workloads.rowsIn, { rounds: 7 }],
  ['2 MB of rows in and out', workloads.rowsInAndOut, { rounds: 7 }],
  ['a loop of 3 million steps', workloads.loop, { rounds: 7 }],
  ['a 2 MB string in and out', workloads.text, { rounds: 5 }],
  ['non-ASCII text in and out', workloads.unicode, { rounds: 5 }],
  ['200,000 floats in and out', workloads.numbers, { rounds: 5 }],
  ['deep objects in and out', workloads.deep, { rounds: 5 }],
  ['20,000 printed lines', workloads.printing, { rounds: 5 }],
  ['50,000 big integers in and out', workloads.bigints, { rounds: 5, alone: true }],
];
