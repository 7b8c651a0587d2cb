import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cases } from '../../golden/cases.js';
import { renderers, renderPrompt, ToolRegistry } from '../../src/index.js';
import { awkwardTools, rendererChecks, toMatchGolden } from '../../src/testing/index.js';
import { backends, languages, sharedRuntime } from '../support/backends.js';
import { harness, tool } from '../support/executor.js';
import { library, polyptc, root } from '../support/system.js';

expect.extend({ toMatchGolden });

test.each(cases)('$name in $language has its golden bytes', ({ request, dir, language }) => {
  expect(request).toMatchGolden(dir);
  expect(readFileSync(join(dir, language, 'prompt.txt')).equals(Buffer.from(`${renderPrompt(request).system}\n`))).toBe(
    true,
  );
});

test('the locale, the time zone and the working folder do not show', async () => {
  const script = `import { renderPrompt } from '${library}'; import { awkwardTools } from '${new URL('./testing.js', library)}';
    console.log(renderPrompt({ language: 'python', tools: awkwardTools }).system)`;
  const { stdout } = await execa(process.execPath, ['--input-type=module', '-e', script], {
    cwd: '/',
    env: { LC_ALL: 'tr_TR.UTF-8', TZ: 'Asia/Kathmandu' },
  });
  expect(stdout).toBe(renderPrompt({ language: 'python', tools: awkwardTools }).system);
});

describe.each(backends)('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend);

  test('neither the backend nor the call limits show, and run_code does not depend on the tools', () => {
    const tools = [tool('b', () => 1), tool('a', () => 1)];
    const { executor } = harness(runtime, tools, { config: { maxParallelSubCalls: 3, maxSubCallsPerMinute: 7 } });
    expect(JSON.stringify(executor.prompt())).toBe(
      JSON.stringify(renderPrompt({ language: runtime.language, tools: tools.toReversed() })),
    );
    expect(executor.prompt().tools).toEqual(harness(runtime, []).executor.prompt().tools);
    expect(executor.prompt().sections.map(({ name, order }) => [name, order])).toEqual([
      ['tools:ptc-only', 800],
      ['tools:sdk', 5000],
      ['tools:environment', 5100],
    ]);
  });
});

describe.each(languages)('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend);

  test('the prompt stays as first rendered, and a change arrives once, with only what changed', async () => {
    const registry = new ToolRegistry([tool('steady', () => 1)]);
    const removers = ['leaving', 'changing', 'rewritten'].map((name) =>
      registry.register(tool(name, () => 1, { parameters: { required: ['a', 'b'] } })),
    );
    const { executor, run } = harness(runtime, registry);
    const first = executor.prompt();
    for (const remove of removers) remove();
    registry.register(tool('changing', () => 1, { description: 'Now different.' }));
    registry.register(tool('rewritten', () => 1, { parameters: { required: ['b', 'a'] } }));
    registry.register(tool('arriving', () => 'here'));

    const { text, additionalContexts } = await run('return await tools.arriving()');
    expect([text, additionalContexts.length, additionalContexts[0].source]).toEqual(['here', 1, 'tools-changed']);
    expect(additionalContexts[0].content[0].text).toMatch(/Removed: "leaving".*arriving.*Now different/s);
    expect(additionalContexts[0].content[0].text).not.toMatch(/steady|rewritten/);
    expect(executor.takeContexts()).toEqual([]);
    expect(executor.prompt()).toBe(first);
    expect(executor.repin().system).toContain('arriving');
    expect(executor.prompt({})).toBe(executor.prompt());
  });

  test('past the budget the prompt is an index, and programs look up the rest', async () => {
    const tools = Array.from({ length: 300 }, (_, index) => tool(`filler_${index}`, () => index));
    tools.push(
      tool('sendEmail', () => 'sent', {
        description: 'Deliver a message. More words.',
        parameters: { properties: { recipient: { type: 'string' } } },
      }),
    );
    const { executor, run } = harness(runtime, tools, { config: { maxSdkChars: 2000, sdk: 'index' } });
    expect(executor.prompt().system).toContain('\nsendEmail: Deliver a message\n');
    expect(executor.prompt().system).not.toContain('recipient');
    expect((await run('return await sdk.search({ "query": "emails", "limit": 0 })')).text).toContain('at least 1');
    expect((await run('return await sdk.search("send emails")')).text).toMatch(
      /^sendEmail: Deliver a message\n.*recipient/s,
    );
    expect((await run('return await sdk.describe(["sendEmail"])')).text).toContain('recipient');
    expect((await run('return await sdk.describe("send_email")')).text).toContain('Did you mean "sendEmail"?');
    expect((await run('return await tools.filler_299()')).text).toBe('299');
  });

  test("a registered renderer is found by the runtime's language, and owns all its wording", () => {
    const renderer = {
      language: 'toy',
      showsReturnValue: 'always',
      declarations: ({ tools }) => `has ${tools[0].name}`,
      instructions: () => 'Write toy.',
      runCode: { description: 'Runs toy.', code: 'Toy.' },
    };
    const remove = renderers.register(renderer);
    expect(() => renderers.register(renderer)).toThrow(/registered already/);
    const { system, tools } = harness({ ...runtime, language: 'toy' }, [tool('a', () => 1)]).executor.prompt();
    remove();
    expect([system.endsWith('Write toy.\n\n```toy\nhas a\n```'), tools[0].description.startsWith('Runs toy.')]).toEqual(
      [true, true],
    );
  });
});

describe('renderer authors', async () => {
  const { luaRenderer } = await import('../../examples/lua-renderer.js');
  for (const { name, run } of rendererChecks(luaRenderer)) test(`the example renderer: ${name}`, run);

  test.each(['declarations', 'instructions'])('%s that are not text are named as the fault', (member) => {
    onTestFinished(renderers.register({ ...luaRenderer, language: 'lines', [member]: () => ['a'] }));
    expect(() => renderPrompt({ language: 'lines', tools: [] })).toThrow(`A renderer's ${member} must return a string`);
  });

  test('the example renderer works from the command line', async () => {
    const { stdout } = await polyptc(
      ['render', '--tools', 'examples/lua-renderer.js', '--catalog', 'golden/catalogs/shop.json', '--language', 'lua'],
      { cwd: root },
    );
    expect(stdout).toContain('---@type fun(args: GetOrderArgs): Order\ntools["get_order"] = ...');
  });

  test.each([
    [
      'sorts by locale',
      (catalog) => catalog.tools.toSorted((a, b) => a.name.localeCompare(b.name)) && luaRenderer.declarations(catalog),
    ],
    ['stamps the time', (catalog) => `${new Date().getFullYear()}${luaRenderer.declarations(catalog)}`],
    ['drops descriptions', ({ tools }) => tools.map(({ name }) => name).join()],
  ])('a renderer that %s fails the checks', (_, declarations) => {
    expect(() => rendererChecks({ ...luaRenderer, declarations }).map(({ run }) => run())).toThrow();
  });

  test('the built-in renderers import only what the main entry exports', () => {
    const files = readdirSync(join(root, 'renderers'), { recursive: true }).filter((file) =>
      /^(python|typescript).*\.ts$/.test(file),
    );
    const imports = files.flatMap((file) =>
      [...readFileSync(join(root, 'renderers', file), 'utf8').matchAll(/from '([^']+)';/g)].map((match) => match[1]),
    );
    expect(new Set(imports.filter((path) => !path.startsWith('./')))).toEqual(new Set(['../kit/index.js']));
    expect(readFileSync(join(root, 'src/index.ts'), 'utf8')).toContain("export * from '../renderers/kit/index.js'");
  });
});
