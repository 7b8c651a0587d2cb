import { expect, test } from 'vitest';
import { createCodeTool } from '../../src/adapters/ai-sdk.js';
import { renderPrompt } from '../../src/index.js';
import { nodes, ownRuntime } from '../support/backends.js';
import { checkers, extensions } from '../support/checkers.js';
import { harness } from '../support/executor.js';
import { folderWith } from '../support/system.js';

const section = (options) => renderPrompt({ language: 'python', tools: [], ...options }).sections.at(-1).text;

test.each([
  [{}, /none of the user's files\. It has no network.*gettempdir.*attach.*40000 characters/s],
  [{ workingDirectory: '/a' }, /read its working directory, but not write/],
  [
    { workingDirectory: '/a', sandboxPolicy: { mode: 'workspace-write', network: true } },
    /read and write.*may use the network/,
  ],
  [{ sandboxPolicy: { mode: 'danger-full-access' } }, /any file, the network and other processes/],
  [{ packages: ['pandas', 'matplotlib'], maxResultChars: 500 }, /matplotlib, pandas\..*plt\.show.* 500 characters/s],
])('the environment with %j', (options, expected) => expect(section(options)).toMatch(expected));

test('it holds no path, and a description of run_code holds it beside the SDK', async () => {
  const { runtime } = await ownRuntime(nodes[0]);
  const [first, second] = [0, 1].map(
    () => harness(runtime, [], { workingDirectory: folderWith({}), config: { maxResultChars: 900 } }).executor,
  );
  expect(first.prompt()).toEqual(second.prompt());
  expect(renderPrompt(first.renderRequest())).toEqual(first.prompt());
  expect((await createCodeTool({ ptcRuntime: runtime, tools: {} })).description).toMatch(
    /declare const tools.*os\.tmpdir/s,
  );
});

test.each(['python', 'typescript'])('the %s SDK declares what needs no import', async (language) => {
  const declarations = /```\w+\n(.*)```/s.exec(renderPrompt({ language, tools: [] }).system)[1];
  const body =
    'inspect(Image("a.png").width, await sdk.search("a"), await sdk.describe(["a"])); attach(Image("a.png").data, "b"); attach("a", 1)';
  const program = language === 'python' ? `async def main(): ${body}` : body;
  const errors = await checkers[language]({ [`a.${extensions[language]}`]: declarations + program });
  expect(errors).toEqual([expect.objectContaining({ message: expect.stringMatching(/Literal\[1\]|'number'/) })]);
});
