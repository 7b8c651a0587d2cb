import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { renderPrompt } from '../../src/index.js';
import { toMatchGolden, updateGolden } from '../../src/testing/index.js';
import { folderWith, library, polyptc, root } from '../support/system.js';

const shop = readFileSync(join(root, 'golden/catalogs/shop.json'), 'utf8');

async function pinned(...flags) {
  const cwd = folderWith({ 'tools.json': shop });
  const golden = (action, ...more) => polyptc(['golden', action, '--catalog', 'tools.json', ...more], { cwd });
  expect((await golden('update', ...flags)).exitCode).toBe(0);
  const edit = (file, change) => writeFileSync(join(cwd, file), change(readFileSync(join(cwd, file), 'utf8')));
  return { cwd, golden, edit };
}

test('a check passes after an update, with the options of that update, and after Git changed line ends', async () => {
  const { golden, edit } = await pinned('--language', 'typescript', '--sdk', 'index');
  for (const file of ['prompt.txt', 'tools.json', 'manifest.json'])
    edit(`golden/typescript/${file}`, (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`);
  expect(await golden('check')).toMatchObject({
    exitCode: 0,
    stdout: 'golden/typescript matches the prompt for 5 tools.\n',
  });
});

test('the packages that an update names are pinned, and a check remembers them', async () => {
  const { cwd, golden } = await pinned('--packages', 'polars');
  expect(readFileSync(join(cwd, 'golden/python/prompt.txt'), 'utf8')).toContain('polars');
  expect((await golden('check')).exitCode).toBe(0);
});

test('an update names the flags that it keeps, and --reset drops them', async () => {
  const { cwd, golden } = await pinned('--network', '--retain-state', '--timeout', '5s');
  expect((await golden('update', '--network')).stdout).toContain('It still has --retain-state --timeout 5000 from');
  expect((await golden('update', '--reset')).stdout).toBe('golden/python now pins the prompt for 5 tools.\n');
  const { stdout } = await polyptc(['render', '--catalog', 'tools.json'], { cwd });
  expect(readFileSync(join(cwd, 'golden/python/prompt.txt'), 'utf8')).toBe(stdout);
});

test('--allow and --deny choose what is pinned and rendered, as they do for serve', async () => {
  const lists = ['--allow', 'ba*,attach', '--deny', 'attach'];
  const { cwd, golden } = await pinned(...lists);
  const prompt = readFileSync(join(cwd, 'golden/python/prompt.txt'), 'utf8');
  const tools = JSON.parse(shop).tools.filter(({ name }) => name === 'bash');
  expect(prompt).toBe(`${renderPrompt({ language: 'python', tools, canAttach: false }).system}\n`);
  expect((await polyptc(['render', '--catalog', 'tools.json', ...lists], { cwd })).stdout).toBe(prompt);
  expect(await golden('check', '--deny', 'bsh')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('--deny bsh matches no tool'),
  });
});

test("a program's limits are pinned, and a check remembers them", async () => {
  const { cwd, golden } = await pinned(
    '--workspace',
    'data',
    '--sandbox',
    'workspace-write',
    '--network',
    '--timeout',
    '20m',
  );
  const read = (name) => readFileSync(join(cwd, 'golden/python', name), 'utf8');
  expect(read('prompt.txt')).toContain('may read and write its working directory. It may use the network');
  expect(read('tools.json')).toContain('Default 1200000, at most 1200000');
  expect(read('manifest.json')).not.toContain('data');
  expect([(await golden('check')).exitCode, (await golden('check', '--sandbox', 'read-only')).exitCode]).toEqual([
    0, 1,
  ]);
});

test.each(['full', 'auto'])("sdk %s: a source's notes and groups do not make a prompt unstable", (sdk) => {
  const origin = { name: 'wiki', notes: 'Search first.' };
  const tools = Array.from({ length: 200 }, (_, n) => ({ name: `wiki__page_number_${n}`, group: `g${n % 3}`, origin }));
  const [subject, dir] = [{ language: 'python', tools, sdk, maxSdkChars: 100 }, folderWith({})];
  updateGolden(subject, dir);
  expect(toMatchGolden(subject, dir).pass).toBe(true);
});

test('a tool keeps the digest that 0.1.0 gave it, so an older folder does not blame it for a change', () => {
  const dir = folderWith({});
  updateGolden({ language: 'python', tools: JSON.parse(shop).tools }, dir);
  expect(readFileSync(join(dir, 'python/manifest.json'), 'utf8')).toContain('["bash","b8d74a404080ebde"]');
});

test('a tools module may register a renderer, though it is read twice', async () => {
  const module = `import { renderers } from '${library}';
renderers.register({ ...renderers.get('python'), language: 'snake' });
export default [{ name: 'a', description: '', parameters: {}, execute() {} }];`;
  const cwd = folderWith({ 'tools.mjs': module });
  await polyptc(['golden', 'update', '--tools', 'tools.mjs', '--language', 'snake'], { cwd });
  const { stdout } = await polyptc(['golden', 'check', '--tools', 'tools.mjs'], { cwd });
  expect(stdout).toBe('golden/snake matches the prompt for 1 tool.\n');
});

test.each(['python', 'typescript'])(
  '%s: a failed check gives the first changed byte, its tool and a diff, and writes nothing',
  async (language) => {
    const { cwd, golden, edit } = await pinned('--language', language);
    const before = readFileSync(join(cwd, `golden/${language}/prompt.txt`));
    edit('tools.json', (text) => text.replace('Get one order.', 'Get one órder.').replace('shop front', 'shop'));
    const { exitCode, stdout } = await golden('check');
    expect(exitCode).toBe(1);
    expect(stdout).toContain(`first differs at byte ${before.indexOf('Get one order.') + 8} `);
    expect(stdout).toMatch(
      /in the tool "get_order".*"screenshot" \(changed\).*\n-.*Get one order.*\n\+.*Get one órder/s,
    );
    expect(readFileSync(join(cwd, `golden/${language}/prompt.txt`))).toEqual(before);
  },
);

test('a removed tool is named', async () => {
  const { golden, edit } = await pinned();
  edit('tools.json', (text) =>
    JSON.stringify({ tools: JSON.parse(text).tools.filter(({ name }) => name !== 'screenshot') }),
  );
  expect((await golden('check')).stdout).toMatch(/in the tool "screenshot".*\(removed\)/s);
});

test('a live source that differs between two readings is refused', async () => {
  const cwd = folderWith({
    'tools.mjs': 'export default [{ name: "now", description: `At ${Math.random()}`, parameters: {}, execute() {} }]',
  });
  const { exitCode, stdout } = await polyptc(['golden', 'update', '--tools', 'tools.mjs'], { cwd });
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/unstable.*in the tool "now"/s)]);
});

test('missing golden files fail the check, and a newer format or a foreign file is not written over', async () => {
  const { cwd, golden, edit } = await pinned();
  expect(await golden('check', '--dir', 'absent')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('no golden files'),
  });
  edit('golden/python/manifest.json', (text) => text.replace('"format": 1', '"format": 2'));
  expect(await golden('update')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('newer polyptc') });
  const dir = folderWith({ 'python/prompt.txt': 'mine' });
  expect(await polyptc(['golden', 'update', '--catalog', 'tools.json', '--dir', dir], { cwd })).toMatchObject({
    exitCode: 2,
  });
  expect(readFileSync(join(dir, 'python/prompt.txt'), 'utf8')).toBe('mine');
});

test('render prints each part, and its statistics', async () => {
  const render = async (...flags) =>
    (await polyptc(['render', '--catalog', 'golden/catalogs/shop.json', ...flags], { cwd: root })).stdout;
  const [prompt, sdk, schema, stats] = await Promise.all([
    render(),
    render('--part', 'sdk'),
    render('--part', 'schema'),
    render('--stats'),
  ]);
  expect(prompt).toBe(readFileSync(join(root, 'golden/pinned/shop-fresh-full/python/prompt.txt'), 'utf8'));
  expect(prompt).toContain(`\`\`\`python\n${sdk}\`\`\``);
  expect(JSON.parse(schema).name).toBe('run_code');
  expect(stats).toMatch(/^5 tools.*Declarations .* 0\.\d\d.*Untyped outputs: 1\n {2}refund-order.*Widened nodes: 0/s);
  expect(
    await polyptc(['render', '--catalog', 'golden/catalogs/shop.json', '--language', 'cobol'], { cwd: root }),
  ).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('python, typescript') });
});
