// JavaScript's programs are the tests that some packages in the npm registry ship.
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse } from 'acorn';
import { execa } from 'execa';

const PLAIN_LIMIT_MS = { tests: 15_000, syntax: 1000 };
const WITH_TESTS = {
  avvio: '10.0.0',
  'deep-equal': '2.2.3',
  'es-iterator-helpers': '1.4.0',
  'es5-ext': '0.10.53',
  'fast-json-stringify': '8.0.5',
  'fast-uri': '4.2.4',
  'find-my-way': '9.11.0',
  'json-stable-stringify': '1.3.0',
  minimist: '1.2.8',
  'path-browserify': '1.0.1',
  'promise.allsettled': '1.0.7',
  'promise.any': '2.0.6',
  qs: '6.17.2',
};
const PACKAGES = { ...WITH_TESTS, tape: '5.12.0', 'test262-parser-tests': '0.0.5' };

const NETWORK_OR_PROCESSES =
  /(require\(|from )['"](node:)?(https?2?|net|tls|dns|dgram|child_process|cluster|express|fastify)['"]|\bfetch\(|\.listen\(/;
// A syntax test stops at its first unknown name, and the error is what is compared. Its last line is never a value.
const SHOW_ERROR = `process.on('uncaughtException', (error) => console.log(String(error)));`;
const DRIVER = readFileSync(new URL('es5-ext-driver.cjs', import.meta.url), 'utf8');

export const javascript = { language: 'typescript', backends: ['node'], open };

async function open() {
  const root = await install();
  const modules = join(root, 'node_modules');
  const place = (name, code, extension) => ({
    name,
    code,
    extension,
    request: { cwd: dirname(join(modules, name)), sandboxPolicy: { mode: 'read-only', workspaceRoot: root } },
  });
  const filesIn = (folder) =>
    readdirSync(join(modules, folder), { recursive: true })
      .filter((file) => file.endsWith('.js') && !/node_modules|fixture/.test(file))
      .sort()
      .map((file) => [join(folder, file), readFileSync(join(modules, folder, file), 'utf8')]);
  const tests = Object.keys(WITH_TESTS)
    .flatMap((name) => filesIn(join(name, 'test')))
    .filter(([, source]) => !NETWORK_OR_PROCESSES.test(source))
    .map(([name, source]) => place(name, `'use strict';${source}\n;${lastLines(name)}`, 'cjs'));
  const syntax = filesIn('test262-parser-tests/pass')
    .filter(([, source]) => isScriptInStrictMode(source))
    .map(([name, source]) => place(name, `${SHOW_ERROR}\n${source}\n;console.log('end')`, 'mjs'));
  const usesArguments = new Set(syntax.filter(({ code }) => /\barguments\b/.test(code)).map(({ name }) => name));
  const excuse = (name, { text }) => {
    if (usesArguments.has(name) && text === 'end') return '`arguments` exists, as in CommonJS';
    return text.includes('stackTraceLimit') ? 'a stack may have 40 frames' : undefined;
  };
  return { programs: [...tests, ...syntax], runPlain, testsOf, excuse };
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

/** A test of es5-ext only exports its cases. */
function lastLines(name) {
  if (!name.startsWith('es5-ext')) return 'void 0';
  const subject = name.replace('/test/', '/');
  return `module.subject = require(${JSON.stringify(subject)});\n${DRIVER}`;
}

/** A default export is left out, since we call it. */
function isScriptInStrictMode(source) {
  try {
    const { body } = parse(source, { ecmaVersion: 'latest', sourceType: 'module' });
    return !body.some((node) => node.source || node.type === 'ExportDefaultDeclaration');
  } catch {
    return false;
  }
}

async function runPlain({ code, extension, request: { cwd } }) {
  const script = join(cwd, `program.${extension}`);
  writeFileSync(script, code);
  // The shell joins standard error to standard output, as a worker does.
  const line = ['-c', 'exec "$@" 2>&1', 'sh', process.execPath, '--no-warnings', script];
  const timeout = PLAIN_LIMIT_MS[extension === 'mjs' ? 'syntax' : 'tests'];
  const options = { cwd, extendEnv: false, stdin: 'ignore', timeout, killSignal: 'SIGKILL', reject: false };
  const { failed, stdout } = await execa('/bin/sh', line, { ...options, env: { TZ: process.env.TZ } });
  rmSync(script);
  return failed ? undefined : { ok: true, output: stdout };
}

/** A whole program is one test. One that prints nothing has tested nothing. */
function testsOf({ ok, output, failure = '' }, { name }) {
  const text = output.replace(/duration_ms:? [\d.]+/g, 'duration_ms').trimEnd();
  return new Map([[name, { passed: ok && text !== '', text: text + failure }]]);
}
