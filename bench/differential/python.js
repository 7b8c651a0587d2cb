// Python's programs are the modules of an installed interpreter's Lib/test.
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { runJoined } from './plain.js';
import { excuse } from './python-excuses.js';

const PLAIN_LIMIT_MS = 20_000;
const REPORT = readFileSync(new URL('report_tests.py', import.meta.url), 'utf8');
const PLAIN_PYODIDE = fileURLToPath(new URL('plain-pyodide.js', import.meta.url));

const NETWORK =
  /\b(_?socket\w*|ssl|urllib\.request|http\.\w+|(ftp|smtp|imap|pop|nntp|telnet)lib|xmlrpc|syslog|webbrowser)\b/;
// The plain run has no sandbox, so it is kept from other processes, terminals and the system's settings.
const MACHINE =
  /\b(\w*multiprocessing|ProcessPoolExecutor|os\.kill\w*|tkinter|termios|curses|pty|ensurepip|venv|regrtest|resource\.setrlimit|clock_settime\w*|setgroups|set(res?)?e?[ug]id)\b/;
const RELATIVE_IMPORT = /^from \./m;
const OWN_PATH = /[^\s"']*program(_\d+)?\.py/g;
// In its debug mode asyncio logs each step that is slow, as any may be on a busy machine.
const SLOW_STEP = /^Executing <.* took [\d.]+ seconds\n/gm;
const MAIN_BLOCK = /^if __name__ ?== ?["']__main__["']:.*\n(?:(?:[ \t].*)?\n)*/m;

export const python = { language: 'python', backends: ['cpython', 'pyodide'], open };

/** Each module that stands alone, and stays off the network, as `{ name, source }`. */
function testModules(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((file) => /^(test_\w+\/)?test_\w+\.py$/.test(file));
  return files
    .sort()
    .map((file) => ({ name: file.slice(0, -3), source: readFileSync(join(folder, file), 'utf8') }))
    .filter(({ source }) => ![NETWORK, MACHINE, RELATIVE_IMPORT, /\uFFFD/].some((pattern) => pattern.test(source)));
}

async function open(backend, options) {
  const where = 'import sys, sysconfig; print(sys.executable); print(sysconfig.get_path("stdlib"))';
  const [pythonBin, library] = (await execa(options.python, ['-c', where], { lines: true })).stdout;
  const tests = options['python-tests'] ?? join(library, 'test');
  if (!existsSync(join(tests, 'test_int.py'))) {
    throw new Error(
      `${tests} lacks CPython's tests. Name another interpreter with --python, or a folder with --python-tests.`,
    );
  }
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'differential-')));
  // Pyodide has no `test` package, and finds this copy in its working folder.
  if (backend === 'pyodide')
    cpSync(tests, join(cwd, 'test'), { recursive: true, filter: (path) => !path.endsWith('__pycache__') });
  const request = { cwd, sandboxPolicy: { mode: 'workspace-write' } };
  const script = join(cwd, 'program.py');
  const interpreter =
    backend === 'pyodide' ? [process.execPath, '--stack-size=7000', PLAIN_PYODIDE] : [pythonBin, '-uB'];

  return {
    programs: testModules(tests).map(({ name, source }) => ({
      name,
      code: `${source.replace(MAIN_BLOCK, '')}\n${REPORT}`,
      request,
    })),
    runtimeOptions: { pythonBin },
    async runPlain({ code }) {
      writeFileSync(script, code);
      const options = { cwd, env: { LANG: 'C.UTF-8', HOME: cwd }, timeoutMs: PLAIN_LIMIT_MS };
      const { failed, stdout } = await runJoined([...interpreter, script], options);
      return failed ? undefined : { ok: true, output: stdout };
    },
    testsOf,
    excuse,
    tidy() {
      for (const name of readdirSync(cwd))
        if (name !== 'test') rmSync(join(cwd, name), { recursive: true, force: true });
    },
    close: () => rmSync(cwd, { recursive: true, force: true }),
  };
}

function testsOf({ ok, output }, program) {
  const tests = new Map();
  const parts = [...output.matchAll(/^@@ start (.*)\n([\s\S]*?)\n@@ end (\w+)$/gm)];
  for (const [index, [, id, text, outcome]] of parts.entries()) {
    // A module that fails after its tests counts against the last of them.
    const passed = outcome === 'passed' && (ok || index < parts.length - 1);
    tests.set(`${program.name} ${id.replace('__main__.', '')}`, {
      passed,
      text: text
        .replace(/0x[\da-f]{6,}/g, '0x')
        .replace(OWN_PATH, 'program.py')
        .replace(SLOW_STEP, ''),
    });
  }
  return tests;
}
