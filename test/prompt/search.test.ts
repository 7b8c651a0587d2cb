import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { renderers, renderPrompt } from '../../src/index.js';
import { briefSignatures, toolNames } from '../../src/prompt/brief.js';
import { Sdk } from '../../src/prompt/sdk.js';
import { readCatalog } from '../../src/schema/catalog.js';

const taking = (properties, required = []) => ({ type: 'object', properties, required });
const sdkOf = (tools) => new Sdk(tools, renderers.get('python'));
const sdk = sdkOf([
  { name: 'getHTTPStatus', description: 'Check whether a site is up.' },
  {
    name: 'create_invoice',
    description: 'Bills a customer.',
    inputSchema: taking({ due: { description: 'The deadline' } }),
  },
  { name: 'tenki', description: '指定した都市の天気予報を取得します。' },
  { name: 'meeru', description: 'メールを送信します。' },
  { name: 'gupiao', description: '查询股票的最新价格' },
  { name: 'cafe', description: 'Trouver un café.' },
  { name: 'timetracker', description: '' },
]);

test.each([
  ['http', 'getHTTPStatus'],
  ['billing for my customers', 'create_invoice'],
  ['deadline', 'create_invoice'],
  ['invoise', 'create_invoice'],
  ['tracker', 'timetracker'],
  ['明日の天気は？', 'tenki'],
  ['ﾒｰﾙ', 'meeru'],
  ['我想知道股票价格', 'gupiao'],
  ['CAFÉ', 'cafe'],
])('%s finds %s, with its declaration', (query, name) => {
  expect(sdk.search(query, 10)).toMatch(new RegExp(`^${name}\\b.*async def ${name}\\(`, 's'));
});

test('a tool that does just what was asked comes before narrower ones with shorter descriptions', () => {
  const fine = 'Drafts are available in public repositories, and in private ones on some plans. '.repeat(9);
  const tools = [
    { name: 'pulls/list', description: `List pull requests\n${fine}` },
    { name: 'pulls/list-requested-reviewers', description: 'List the requested reviewers of a pull request' },
    { name: 'repos/list-pull-requests-for-commit', description: 'List pull requests associated with a commit' },
  ];
  expect(sdkOf(tools).search('list pull requests', 10)).toMatch(/^"pulls\/list": /);
});

test('a query of stop words or strange words matches nothing', () => {
  expect(['the of', 'zzzz'].map((query) => sdk.search(query, 10))).toEqual([
    'No tool matches "the of".',
    'No tool matches "zzzz".',
  ]);
});

test('one wrong name does not cost the other declarations', () => {
  expect(sdk.describe(['tenki', 'meru'])).toMatch(/async def tenki.*Did you mean "meeru"\?$/s);
});

const catalogue = (count, groups) =>
  Array.from({ length: count }, (_, n) => ({
    name: `${n % 500 === 0 ? 'zoo' : 'api'}__operation_number_${n}`,
    description: 'Does one of the many things that this interface can do.',
    group: `area-${n % groups}`,
  }));

test('only the best three matches are declared', () => {
  const text = sdkOf(catalogue(50, 5)).search('things', 10);
  expect([text.match(/^\w+__\w+: /gm).length, text.match(/async def \w+__/g).length]).toEqual([10, 3]);
});

test.each([
  [1234, 45],
  [5000, 2000],
])('%i tools in %i groups take under 2,000 tokens, and no source is missing', (count, groups) => {
  const tools = catalogue(count, groups);
  const prompt = renderPrompt({ language: 'python', tools });
  expect(encode(prompt.system + JSON.stringify(prompt.tools)).length).toBeLessThan(2000);
  expect(prompt.system).toMatch(/^api \(\d+\): area-1 \d+, |^api \(\d+\): area-0 \d+, /m);
  expect(prompt.system).toContain(`\nzoo (${Math.ceil(count / 500)}): area-0 `);
  expect(renderPrompt({ language: 'python', tools: tools.toReversed() }).system).toBe(prompt.system);
  const listed = sdkOf(tools).search('api/area-7', 10).split('\n');
  expect(listed).toHaveLength(tools.filter(({ group }) => group === 'area-7').length);
  expect(toolNames(tools, 500)).toMatch(/^api \(.*\nzoo \(/m);
  expect(toolNames(tools, 500).length).toBeLessThanOrEqual(500);
});

test('a brief gives every argument, and a few allowed values', () => {
  const tools = [
    { name: 'git__git_tag', inputSchema: taking({ path: {}, mode: { enum: ['list', 'create'] } }) },
    { name: 'git__git_show', inputSchema: taking({ path: {}, ref: {} }, ['ref']) },
    { name: 'ping' },
  ];
  expect(briefSignatures(tools).split('\n').slice(1)).toEqual([
    'git__git_*: show(ref,path?) tag(mode?:create|list,path?)',
    '*: ping()',
  ]);
});

test("a brief gives defaults and a result's keys while there is room for them", () => {
  const inputSchema = taking({ limit: { default: 10 }, all: { default: false }, sort: { default: 'a b' } });
  const tools = (length) =>
    Array.from({ length }, (_, n) => ({ name: `t${n}`, inputSchema, outputSchema: taking({ rows: {}, next: {} }) }));
  expect(briefSignatures(tools(2))).toContain('t0(all?,limit?=10,sort?="a b")->{next,rows} t1(');
  expect(briefSignatures(tools(150))).toContain('t0(all?,limit?,sort?) t1(');
});

test('a long brief keeps required and usual arguments, and marks the tools whose options it leaves out', () => {
  const options = (tool, count) => Array.from({ length: count }, (_, n) => [`option_${tool}_${n}`, {}]);
  const tools = Array.from({ length: 60 }, (_, n) => ({
    name: `t${n}`,
    inputSchema: taking({ id: {}, path: {}, ...Object.fromEntries(options(n, n % 2 ? 20 : 1)) }, ['id']),
  }));
  expect(briefSignatures(tools)).toContain('t0(id,option_0_0?,path?) t1(id,path?,…) ');
});

test.each(['python', 'typescript'])('a look-up in %s declares only its tools, and Image if they use it', (language) => {
  const tools = [{ name: 'plain' }, { name: 'shot', outputSchema: { 'x-polyptc-image': true } }];
  const lookUp = (name) => new Sdk(tools, renderers.get(language)).describe([name]);
  expect(lookUp('plain')).not.toMatch(/Image|ToolCallError|inspect|attach|sdk/);
  expect(lookUp('shot')).toMatch(/(class|interface) Image/);
});

test('a prompt that does not declare the SDK says how to read resources', () => {
  const request = { language: 'python', tools: [], sdk: 'index', resourceSources: [{ name: 'wiki' }] };
  expect(renderPrompt(request).system).toContain('`await sdk.resources()` lists the resources of wiki,');
});

test('a shared type has a name that suits all of its uses', () => {
  const ref = {
    type: 'string',
    pattern: '^[a-zA-Z0-9._/-]{1,255}$',
    description: 'A commit reference, such as a branch or a hash.',
  };
  const key = { ...ref, description: 'The key of an issue in the tracker, such as PROJ-123.' };
  const entities = taking({ entities: { type: 'array', items: taking({ id: {} }) } });
  const { types } = readCatalog([
    {
      name: 'a',
      inputSchema: taking({
        merged: ref,
        base: ref,
        since: ref,
        old_issue_key: key,
        issueKey: key,
        new_issue_key: key,
      }),
    },
    { name: 'b', inputSchema: entities, outputSchema: entities },
    { name: 'c', outputSchema: taking({ stashes: { items: taking({ n: {} }) } }) },
    { name: 'd', outputSchema: taking({ count: {}, stashes: { items: taking({ n: {} }) } }) },
  ]).catalog;
  expect(types.map(({ name }) => name).sort()).toEqual(['CommitReference', 'Entities', 'IssueKey', 'Stash']);
});
