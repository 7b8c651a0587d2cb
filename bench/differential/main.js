// Runs outside programs under plain Python or Node and as programs of ours, and compares the two.
// docs/fidelity.md describes the options.
import { parseArgs } from 'node:util';
import { compare } from './compare.js';
import { javascript } from './javascript.js';
import { python } from './python.js';

/**
 * A source of programs has a `language`, its `backends`, and `open(backend, options)`, which resolves to:
 * - `programs`: a list of `{ name, code }`, each perhaps with `mayBePlain`, and more for `resolve` in `request`
 * - `runtimeOptions`: more for `createRuntime`
 * - `runPlain(program)`: resolves to `{ ok, output }`, or to nothing if the program cannot be used
 * - `testsOf({ ok, output }, program)`: a Map from the name of each test in it to `{ passed, text }`
 * - `excuse(name, test)`: why this test may differ, if the sandbox forbids it or the docs say so
 * - `tidy()`, called after each run, and `close()`, both optional
 */
const SOURCES = [python, javascript];
const TARGET = 0.999;

const { values: options } = parseArgs({
  options: {
    backends: { type: 'string', default: 'cpython,pyodide,node' },
    modes: { type: 'string', default: 'fresh,retained,realm' },
    only: { type: 'string', default: '' },
    slice: { type: 'string' },
    seed: { type: 'string', default: '1' },
    python: { type: 'string', default: 'python3' },
    'python-tests': { type: 'string' },
    verbose: { type: 'boolean', default: false },
  },
});

for (const source of SOURCES) {
  for (const backend of source.backends.filter((name) => options.backends.split(',').includes(name))) {
    const suite = await source.open(backend, options);
    try {
      for (const { mode, programs, same, different, excused } of await compare(
        source.language,
        backend,
        suite,
        options,
      )) {
        const share = same / (same + different);
        const apart = Object.entries(excused).map(([reason, count]) => `; ${count} more: ${reason}`);
        const figure = `${same} of ${same + different} tests the same (${(share * 100).toFixed(2)}%)`;
        console.log(`${backend}, ${mode}: ${figure}, in ${programs} programs${apart.join('')}`);
        if (!(share >= TARGET)) process.exitCode = 1;
      }
    } finally {
      await suite.close?.();
    }
  }
}
