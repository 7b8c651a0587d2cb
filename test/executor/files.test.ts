import { describe, expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { safeName } from '../../src/core/file-names.js';
import { bytesSchema, renderPrompt, ToolImage } from '../../src/index.js';
import { createRunCodeTool } from '../../src/run-code.js';
import { openStore } from '../../src/store/index.js';
import { SMALL_PNG } from '../../src/testing/conformance/programs.js';
import { languages, ownRuntime, sharedRuntime } from '../support/backends.js';
import { effectTool, harness, readTool, textOf } from '../support/executor.js';

const png = (width, height, size) => {
  const data = Buffer.concat([Buffer.from(SMALL_PNG, 'base64')], size);
  data.writeUInt32BE(width, 16);
  data.writeUInt32BE(height, 20);
  return new ToolImage({ mimeType: 'image/png', data });
};
const svg = new ToolImage({
  mimeType: 'image/svg+xml',
  data: Buffer.from('<svg xmlns="http://www.w3.org/2000/svg"/>'),
});
const attaching = (...files) => [
  files.map(([name, text]) => `attach("${text}".encode("latin1"), "${name}")`).join('\n'),
  files.map(([name, text]) => `attach(Buffer.from("${text}", "latin1"), "${name}")`).join('\n'),
];
const saved = ({ run }) =>
  Object.fromEntries(run.files.map(({ name, data }) => [name, Buffer.from(data).toString('latin1')]));

test.each([
  ['../../etc/passwd', 'passwd'],
  ['C:\\Users\\a\\b:c?.txt', 'b_c_.txt'],
  ['..', 'file'],
  ['.bashrc', 'bashrc'],
  ['-rf', 'rf'],
  ['NUL.txt', '_NUL.txt'],
  ['a\n\u202Eb. ', 'a__b'],
  ['Umsätze 2030.xlsx', 'Umsätze 2030.xlsx'],
  [`${'😀'.repeat(100)}.csv`, `${'😀'.repeat(49)}.csv`],
])('%j is saved as %j', (given, safe) => expect(safeName(given)).toBe(safe));

describe.each(languages)('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend);

  test('the host gets the files, and the model their names and sizes, also after a failure', async () => {
    const source = attaching(['../a.csv', 'x,y'], ['A.csv', '1'], ['b.xlsx', '\\xff'], ['b.xlsx', '\\xff']).map(
      (text) => `${text}\njson.no()`,
    );
    const { run, text, isError } = await harness(runtime, []).run(source);
    expect(run.files).toStrictEqual([
      { name: 'a.csv', mimeType: 'text/csv', data: new TextEncoder().encode('x,y') },
      { name: 'A-2.csv', mimeType: 'text/csv', data: new Uint8Array([49]) },
      { name: 'b.xlsx', mimeType: expect.stringContaining('spreadsheetml'), data: new Uint8Array([255]) },
    ]);
    expect([isError, text]).toEqual([
      true,
      expect.stringContaining('Files for the user: a.csv (3 bytes), A-2.csv (1 bytes), b.xlsx'),
    ]);
  });

  test('images that providers refuse become a note and a file', async () => {
    const images = [
      svg,
      png(1440, 12_000),
      png(3, 2, 4e6),
      ...Array.from({ length: 200 }, (_, index) => png(index + 1, 8000)),
    ];
    const { run } = harness(runtime, [readTool('shots', () => images)]);
    const result = await run(['inspect(*await tools.shots())', 'inspect(...await tools.shots())']);
    expect(result.text).toMatch(
      /not a PNG.*image-1\.svg.*\n.*1440x12000.*image-2\.png.*\n.*over 5 MB.*(\|<image>){20}\|\[180 more/,
    );
    expect(result.run.files).toHaveLength(183);
    expect(result.run.files[0]).toMatchObject({
      mimeType: 'image/svg+xml',
      data: new Uint8Array(Buffer.from(svg.data, 'base64')),
    });
  });

  test('a direct call is held to the same limits', async () => {
    const { executor } = harness(runtime, [readTool('shot', () => svg, { direct: true })]);
    const { results } = await executor.execute({ calls: [{ id: 'c', name: 'shot', arguments: {} }] });
    expect(results[0].content).toEqual([{ type: 'text', text: expect.stringContaining('not a PNG') }]);
  });

  test.runIf(runtime.language === 'python')(
    'a file that is still open is attached with all that was written',
    async () => {
      const result = await harness(runtime, []).run(`
with open("a.csv", "w") as file:
    file.write("x" * 9000)
    file.write("end")
    attach("a.csv")
    file.write("!")
    attach(file, "b.csv")
attach(open("a.csv", "rb"))`);
      const text = `${'x'.repeat(9000)}end`;
      expect(saved(result)).toEqual({ 'a.csv': text, 'b.csv': `${text}!`, 'a-2.csv': `${text}!` });
    },
  );

  test.runIf(runtime.language === 'python')('an open temporary file of any kind is attached whole', async () => {
    const result = await harness(runtime, []).run(`import tempfile
for kind in ["Named", "", "Spooled"]:
    with getattr(tempfile, f"{kind}TemporaryFile")(mode="w+") as file:
        file.write("a")
        attach(file, f"{kind}1.txt")`);
    expect(saved(result)).toEqual({ 'Named1.txt': 'a', '1.txt': 'a', 'Spooled1.txt': 'a' });
  });

  test('each file spends the allowance', async () => {
    const result = await harness(runtime, [], { config: { maxSubCallsPerMinute: 1 } }).run(
      attaching(['a', '1'], ['b', '2'], ['c', '3']),
    );
    expect([saved(result), result.text]).toEqual([
      { a: '1', b: '2' },
      expect.stringContaining('limit of 2 tool calls'),
    ]);
  });

  test.each([
    [{ deny: ['attach'] }, {}],
    [{ allow: ['inner'] }, {}],
    [{ allow: ['inner', 'attach'] }, { a: '1' }],
  ])('the scope %j rules on files, those of a nested program too', async (scope, files) => {
    const inner = createRunCodeTool({ name: 'inner', description: '', ptcRuntime: runtime, tools: [] });
    const { run } = harness(runtime, [inner], { scope: () => scope });
    const direct = await run(attaching(['a', '1']));
    const nested = await run(attaching(['a', '1']).map((code) => `await tools.inner(${JSON.stringify({ code })})`));
    expect([saved(direct), saved(nested)]).toEqual([files, files]);
    expect(direct.text).toContain(files.a ? 'Files for the user' : 'a (attach is not available to this agent.)');
  });

  test('the prompt offers attach only to an agent whose scope admits it', () => {
    const { executor } = harness(runtime, [], { scope: (agent) => ({ allow: [agent] }) });
    const mentions = ({ system }) => system.match(/attach\(/g)?.length ?? 0;
    expect(['attach', 'other'].map((agent) => mentions(executor.prompt(agent)))).toEqual([2, 0]);
    expect(renderPrompt(executor.renderRequest('other'))).toEqual(executor.prompt('other'));
  });

  test('policy, approval and guards rule on each file', async () => {
    const { run } = harness(runtime, [], {
      policy: ({ arguments: { name } }) => ({ a: 'deny', b: 'ask', c: 'ask' })[name] ?? 'allow',
      approve: ({ arguments: { name } }) => name === 'b',
      guards: [({ name, arguments: args }) => (name === 'attach' && args.name === 'd' ? 'not that' : undefined)],
    });
    const result = await run(attaching(...[...'abcde'].map((name) => [name, '1'])));
    expect(saved(result)).toEqual({ b: '1', e: '1' });
    expect(result.text).toMatch(/withheld.*a \(.*policy does not allow.*c \(.*not approved.*d \(.*not that/);
  });

  test('a stopped run hands over the files that policy allows, and asks nobody about the rest', async () => {
    const { run } = harness(runtime, [], {
      policy: ({ arguments: { name } }) => (name === 'b' ? 'ask' : 'allow'),
      approve: () => new Promise(() => {}),
      config: { maxSubCallsPerMinute: 1 },
    });
    const result = await run(attaching(['a', '1'], ['b', '2'], ['c', '3']));
    expect([saved(result), result.text]).toEqual([{ a: '1' }, expect.stringContaining('the run was stopped')]);
  });

  test('files that need approval are one pause, after which nothing is done twice', async () => {
    const [store, retained] = [await openStore(':memory:'), (await ownRuntime(backend, { retainState: true })).runtime];
    onTestFinished(() => store.close());
    let paid = 0;
    const { executor, call } = harness(retained, [effectTool('pay', () => ++paid)], {
      store,
      policy: ({ name }) => (name === 'attach' ? 'ask' : 'allow'),
      approve: () => 'pause',
    });
    const execute = (id, source) => executor.execute({ agent: 'a', id, calls: [call(source)] });
    await execute('1', ['n = 0', 'let n = 0']);
    const source = attaching(['a', '1'], ['b', '2']).map((code) => `n += await tools.pay()\n${code}\nreturn n`);
    const { approvals } = await execute('2', source);
    expect(approvals).toMatchObject([...'ab'].map((name) => ({ name: 'attach', arguments: { name } })));
    const decisions = { [approvals[0].id]: false, [approvals[1].id]: true };
    const { results } = await executor.resume({ agent: 'a', id: '2', decisions });
    expect([saved(results[0]), results[0].run.value, paid]).toEqual([{ b: '2' }, 1, 1]);
  });

  test('output policy rules on each file, as text where it is text', async () => {
    const outputPolicy = ({ arguments: { name } }, { content }) =>
      name === 'c'
        ? { block: 'no' }
        : { content: content.map((part) => ({ ...part, text: part.text.replace('secret', '***') })) };
    const result = await harness(runtime, [], { outputPolicy }).run(
      attaching(['a', 'a secret'], ['b', '\\xff'], ['c', '3'], ['d', '[1.0]']),
    );
    expect(saved(result)).toEqual({ a: 'a ***', b: '\xff', d: '[1.0]' });
    expect(result.text).toContain('withheld from the user: c (no)');
  });

  test.each([{ block: 'no' }, { content: 'other' }])(
    "a program's result that a policy changes has no files: %j",
    async (decision) => {
      const outputPolicy = ({ name }) => (name === 'run_code' ? decision : undefined);
      expect((await harness(runtime, [], { outputPolicy }).run(attaching(['a', '1']))).run.files).toEqual([]);
    },
  );

  test("a nested program's files reach the user", async () => {
    const inner = createRunCodeTool({ name: 'inner', description: '', ptcRuntime: runtime, tools: [] });
    const source = attaching(['a', '1']).map(
      (code) => `await tools.inner(${JSON.stringify({ code, description: '' })})`,
    );
    expect(saved(await harness(runtime, [inner]).run(source))).toEqual({ a: '1' });
  });

  test('files and images from before a pause are in the result, once, and in the stored one', async () => {
    const store = await openStore(':memory:');
    onTestFinished(() => store.close());
    const inner = createRunCodeTool({ name: 'inner', description: '', ptcRuntime: runtime, tools: [] });
    const get = readTool('get', () => ({ shot: png(3, 2), data: Buffer.from('2') }));
    const pay = effectTool('pay', ({ data }) => data.length, {
      needsApproval: true,
      parameters: z.object({ data: bytesSchema() }),
    });
    const { executor, call } = harness(runtime, [inner, get, pay], { store, approve: () => 'pause' });
    const source = attaching(['a', '1']).map((code, index) =>
      [
        `await tools.inner(${JSON.stringify({ code })})`,
        `${index ? 'const ' : ''}r = await tools.get()`,
        'inspect(r["shot"]); attach(r["data"], "b")',
        'inspect(await tools.pay({"data": r["data"]}))',
      ].join('\n'),
    );
    const { approvals } = await executor.execute({ agent: 'a', id: 'b', calls: [call(source)] });
    const resume = () => executor.resume({ agent: 'a', id: 'b', decisions: { [approvals[0].id]: true } });
    for (const { results } of [await resume(), await resume()]) {
      expect([saved(results[0]), textOf(results[0])]).toEqual([
        { a: '1', b: '2' },
        expect.stringMatching(/^<image>\|1\nFiles/),
      ]);
    }
  });
});
