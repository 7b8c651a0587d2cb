// GitHub's REST API, from its document to a prompt. No request is sent.

import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { figure, heading, row } from '../measure.js';
import { CLI, fromRoot } from '../shared.js';

const spec = process.env.OPENAPI ?? fromRoot('bench/node_modules/@octokit/openapi/generated/api.github.com.json');
const ROUNDS = 5;
const CHECKERS = {
  python: ['sdk.py', 'pyright --pythonversion 3.11'],
  typescript: ['sdk.ts', 'tsc --strict --noEmit --target es2022'],
};

async function load(language) {
  const start = performance.now();
  const [{ renderPrompt }, { connectOpenApi }] = await Promise.all([
    import('../../dist/index.js'),
    import('../../dist/openapi.js'),
  ]);
  const tools = (await connectOpenApi({ name: 'github', spec, baseUrl: 'http://127.0.0.1' })).tools.visible();
  const prompt = renderPrompt({ language, tools });
  return { ms: performance.now() - start, count: tools.length, text: prompt.system + JSON.stringify(prompt.tools) };
}

function run(command, args, options) {
  return spawnSync(command, args, { encoding: 'utf8', maxBuffer: 2 ** 28, ...options });
}

function typeCheck(language) {
  const [file, command] = CHECKERS[language];
  const flags = ['--openapi', `github=${spec}`, '--language', language, '--sdk', 'full', '--part', 'sdk'];
  const { stdout, stderr, status } = run(process.execPath, [CLI, 'render', ...flags]);
  if (status !== 0) throw new Error(stderr);
  const cwd = mkdtempSync(join(tmpdir(), 'openapi-'));
  writeFileSync(join(cwd, file), stdout);
  const [checker, ...args] = command.split(' ');
  const checked = run(fromRoot(`node_modules/.bin/${checker}`), [...args, file], { cwd });
  rmSync(cwd, { recursive: true });
  if (checked.status !== 0) throw new Error(`${checker} failed:\n${checked.stdout.slice(0, 2000)}`);
  return `${checker} passes ${figure(stdout.length / 1e6)} MB`;
}

if (process.argv[2]) console.log(JSON.stringify(await load(process.argv[2])));
else {
  const { countTokens } = await import('gpt-tokenizer');
  const columns = ['language', 'operations', 'import, load and prompt, ms', 'prompt, tokens', 'declarations'];
  heading(`GitHub's API, in a new process each time (median of ${ROUNDS})`, columns);
  for (const language of Object.keys(CHECKERS)) {
    const once = () =>
      JSON.parse(
        run(process.execPath, [fromRoot('bench/suites/openapi.js'), language], { stdio: [0, 'pipe', 2] }).stdout,
      );
    const { ms, count, text } = Array.from({ length: ROUNDS }, once).sort((a, b) => a.ms - b.ms)[ROUNDS >> 1];
    row(language, count, figure(ms), countTokens(text), typeCheck(language));
  }
}
