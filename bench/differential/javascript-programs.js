// JavaScript's programs: the tests that some packages in the npm registry ship, and a few of our own.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'acorn';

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
export const PACKAGES = { ...WITH_TESTS, tape: '5.12.0', 'test262-parser-tests': '0.0.5', zod: '4.6.7' };

const NETWORK_OR_PROCESSES =
  /(require\(|from )['"](node:)?(https?2?|net|tls|dns|dgram|child_process|cluster|express|fastify)['"]|\bfetch\(|\.listen\(/;
// A syntax test stops at its first unknown name, and the error is what is compared. Its last line is never a value.
const SHOW_ERROR = `process.on('uncaughtException', (error) => console.log(String(error)));`;
const MAY_NEVER_END = /\bwhile\b|\bfor\s*\(.*;/s;

const readOwn = (name) => readFileSync(new URL(name, import.meta.url), 'utf8');

/**
 * Each is `{ name, code, extension }`, where the name is a path in `modules`. One that `mayBePlain` is tried in
 * a realm too, and one that `mayFail` has its error compared.
 */
export function javascriptPrograms(modules) {
  const filesIn = (folder, ending) =>
    readdirSync(join(modules, folder), { recursive: true })
      .filter((file) => file.endsWith(ending) && !/node_modules|fixture/.test(file))
      .sort()
      .map((file) => [join(folder, file), readFileSync(join(modules, folder, file), 'utf8')])
      .filter(([, source]) => !NETWORK_OR_PROCESSES.test(source));
  const tests = Object.keys(WITH_TESTS).flatMap((name) => filesIn(join(name, 'test'), '.js'));
  const syntax = filesIn('test262-parser-tests/pass', '.js').filter(([, source]) => isScriptInStrictMode(source));
  const typed = filesIn('zod/src', '.test.ts').filter(([, source]) => !/(from |import\()"(?!vitest|zod)/.test(source));
  return [
    ...tests.map(packageTest),
    ...syntax.map(([name, source]) => ({
      name,
      code: `${SHOW_ERROR}\n${source}\n;console.log('end')`,
      extension: 'mjs',
    })),
    ...syntax.filter(([, source]) => !MAY_NEVER_END.test(source)).map(withNamesDeclared),
    ...typed.map(zodTest),
    ...readOwn('typed-programs.txt').split(/^== /m).slice(1).map(ownProgram),
  ];
}

/** A test of es5-ext only exports its cases. */
function packageTest([name, source]) {
  const subject = `module.subject = require(${JSON.stringify(name.replace('/test/', '/'))});`;
  const lastLines = name.startsWith('es5-ext') ? `${subject}\n${readOwn('es5-ext-driver.cjs')}` : 'void 0';
  return { name, code: `'use strict';${source}\n;${lastLines}`, extension: 'cjs' };
}

/** A program with an unknown name never runs in a realm. Here each is a function that prints its arguments. */
function withNamesDeclared([name, source]) {
  const declarations = [...new Set(source.match(/\b[a-z]\b/g))]
    .map((each) => `var ${each} = function (...given) { console.log('${each}', given); return ${each} };`)
    .filter((declaration) => isScriptInStrictMode(`${declaration}\n${source}`));
  const code = `${declarations.join('')}\n${source}\n;console.log('end')`;
  return { name: `${name}, declared`, code, extension: 'mjs', mayBePlain: true, mayFail: true };
}

function zodTest([name, source]) {
  const body = source.replace(/import (\{[^}]*\}) from "vitest"/, 'const $1 = driver.vitest');
  return { name, code: `${readOwn('vitest-driver.js')}\n${body}\n;await driver.queue; void 0`, extension: 'ts' };
}

function ownProgram(text) {
  const [title, ...lines] = text.split('\n');
  return { name: `typed ${title}`, code: lines.join('\n'), extension: 'ts', mayBePlain: true, mayFail: true };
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
