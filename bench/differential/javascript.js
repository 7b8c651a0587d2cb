import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { transformSync } from 'esbuild';
import { execa } from 'execa';
import { javascriptPrograms, PACKAGES } from './javascript-programs.js';
import { runJoined } from './plain.js';

/** Processor time, which a busy machine does not stretch. Some syntax tests never end. */
const PLAIN_SECONDS = { cjs: 15, ts: 15, mjs: 1 };
const PLAIN_LIMIT_MS = 60_000;
const ERROR_LINE = /^\w*Error: .*/m;

export const javascript = { language: 'typescript', backends: ['node'], open };

async function open() {
  const root = await install();
  const modules = join(root, 'node_modules');
  const sandboxPolicy = { mode: 'read-only', workspaceRoot: root };
  const programs = javascriptPrograms(modules).map((program) => ({
    ...program,
    request: { cwd: dirname(join(modules, program.name)), sandboxPolicy },
  }));
  const sources = new Map(programs.map(({ name, code }) => [name, code]));
  const excuse = (name, { text }) => {
    if (/\barguments\b/.test(sources.get(name)) && text === 'end') return '`arguments` exists, as in CommonJS';
    if (/<!--|^\s*-->/m.test(sources.get(name)) && text === 'end') return 'HTML comments are allowed, as in CommonJS';
    return text.includes('stackTraceLimit') ? 'a stack may have 40 frames' : undefined;
  };
  return { programs, runPlain, testsOf, excuse };
}

async function install() {
  const root = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'polyptc-differential');
  const [manifest, done] = [JSON.stringify({ dependencies: PACKAGES }), join(root, 'installed.json')];
  if (!existsSync(done) || readFileSync(done, 'utf8') !== manifest) {
    mkdirSync(root, { recursive: true });
    writeFileSync(join(root, 'package.json'), manifest);
    await execa('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: root });
    writeFileSync(done, manifest);
  }
  return realpathSync(root);
}

async function runPlain({ code, extension, mayFail, request: { cwd } }) {
  const isTyped = extension === 'ts';
  const script = join(cwd, `program.${isTyped ? 'mjs' : extension}`);
  writeFileSync(script, isTyped ? transformSync(code, { loader: 'ts' }).code : code);
  const options = { cwd, timeoutMs: PLAIN_LIMIT_MS, processorSeconds: PLAIN_SECONDS[extension] };
  const { failed, exitCode, stdout } = await runJoined([process.execPath, '--no-warnings', script], options);
  rmSync(script);
  if (!failed) return { ok: true, output: stdout };
  // Node's report of an error starts with the path of the script.
  const [output, failure] = stdout.split(`file://${script}:`, 2);
  return mayFail && exitCode === 1 && failure ? { ok: false, output, failure } : undefined;
}

/** A whole program is one test. One that prints nothing has tested nothing. */
function testsOf({ ok, output, failure = '' }, { name, mayFail }) {
  const error = mayFail ? ERROR_LINE.exec(failure)?.[0] : undefined;
  const text = output.replace(/duration_ms:? [\d.]+/g, 'duration_ms').trimEnd() + (error ?? failure);
  return new Map([[name, { passed: (ok || error !== undefined) && text !== '', text }]]);
}
