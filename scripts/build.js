// Builds dist/: type declarations, the library in a few files, its templates, and the Node workers.
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { execa } from 'execa';

rmSync('dist', { recursive: true, force: true });
if ((await execa('tsc', { preferLocal: true, stdio: 'inherit', reject: false })).failed) process.exit(1);
cpSync('renderers', 'dist/renderers', { recursive: true, filter: (path) => !path.endsWith('.ts') });

/** A renderer finds its templates beside its own source, wherever the bundle puts its code. */
const templatesStayPut = {
  name: 'templates',
  setup: ({ onLoad }) =>
    onLoad({ filter: /[\\/]renderers[\\/]\w+[\\/][\w-]+\.ts$/ }, ({ path }) => {
      const url = `new URL(${JSON.stringify(relative('.', path).replaceAll(sep, '/'))}, import.meta.url)`;
      return { contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', url), loader: 'ts' };
    }),
};
const common = { bundle: true, platform: 'node', target: 'node20.19' };

// Node takes longer to find and link a hundred small modules than to run them.
await build({
  ...common,
  entryPoints: {
    index: 'src/index.ts',
    'run-code': 'src/run-code.ts',
    types: 'src/types.ts',
    mcp: 'src/mcp.ts',
    testing: 'src/testing/index.ts',
    'ai-sdk': 'src/adapters/ai-sdk.ts',
    store: 'src/store/index.ts',
    cordis: 'src/adapters/cordis.ts',
    temporal: 'src/adapters/temporal/index.ts',
    'temporal-workflow': 'src/adapters/temporal/workflow.ts',
    cli: 'src/cli/main.ts',
    reaper: 'src/core/process/reaper-main.ts',
  },
  outdir: 'dist',
  format: 'esm',
  splitting: true,
  packages: 'external',
  plugins: [templatesStayPut],
});

const standard = Object.getOwnPropertyNames(runInNewContext('this')).filter((name) => /^[A-Z]/.test(name));
const builtIns = [...standard, 'Buffer', 'DOMException', 'AbortController', 'AbortSignal', 'clearTimeout'];

// A worker may read little but its own script, and one CommonJS file is what Node starts fastest.
await build({
  ...common,
  entryPoints: {
    node: 'node-worker/typescript/main.ts',
    compiler: 'node-worker/typescript/compiler-main.ts',
    pyodide: 'node-worker/pyodide/main.ts',
    'portable-sandbox': 'node-worker/sandbox/main.ts',
  },
  outdir: 'dist/workers',
  outExtension: { '.js': '.cjs' },
  // A program may replace the global `Map`, and the worker must keep the real one.
  banner: { js: `'use strict'; const { ${builtIns} } = globalThis;` },
});
