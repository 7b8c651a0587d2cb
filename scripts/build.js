// Builds dist/: type declarations, the library in a few files, the Node workers, and the workers as text for bundles.
import { rmSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { execa } from 'execa';
import { embed, importRequiredFirst, inlineTemplates, keepRequired, textsIn } from './embed.js';
import { writeLicences } from './licences.js';
import { packTimeZones } from './time-zones.js';

rmSync('dist', { recursive: true, force: true });
if ((await execa('tsc', { preferLocal: true, stdio: 'inherit', reject: false })).failed) process.exit(1);

const common = { bundle: true, platform: 'node', target: 'node20.19' };

// Node takes longer to find and link a hundred small modules than to run them.
const library = await build({
  ...common,
  entryPoints: {
    index: 'src/index.ts',
    'run-code': 'src/run-code.ts',
    types: 'src/types.ts',
    mcp: 'src/mcp.ts',
    openapi: 'src/openapi.ts',
    testing: 'src/testing/index.ts',
    'ai-sdk': 'src/adapters/ai-sdk.ts',
    langchain: 'src/adapters/langchain.ts',
    'openai-agents': 'src/adapters/openai-agents.ts',
    store: 'src/store/index.ts',
    cordis: 'src/adapters/cordis.ts',
    temporal: 'src/adapters/temporal/index.ts',
    'temporal-workflow': 'src/adapters/temporal/workflow.ts',
    cli: 'src/cli/main.ts',
  },
  outdir: 'dist',
  format: 'esm',
  splitting: true,
  packages: 'external',
  alias: {
    // Its main file hides its `require` calls from bundlers, and Node cannot load its ES modules.
    'jsonc-parser': './node_modules/jsonc-parser/lib/esm/main.js',
    // To import CommonJS, Node scans it for exports, which here takes longer than to run it.
    '@babel/parser': './node_modules/@babel/parser/lib/index.js',
    // Every start needs these, and to find and link their files took a third of an import.
    zod: './node_modules/zod/index.js',
    stemmer: './node_modules/stemmer/index.js',
    'fastest-levenshtein': './node_modules/fastest-levenshtein/esm/mod.js',
  },
  plugins: [inlineTemplates, keepRequired],
  metafile: true,
});
// Types and Temporal's workflows are bundled for places that are not Node, and the command is never bundled.
for (const [file, { entryPoint }] of Object.entries(library.metafile.outputs))
  if (entryPoint && !/(types|workflow|cli|-[A-Z\d]{8})\.js$/.test(file)) importRequiredFirst(file);
// At the same depth as its source, so that its paths hold in both places.
await build({ ...common, bundle: false, entryPoints: ['src/core/required.cts'], outfile: 'dist/core/required.cjs' });

const standard = Object.getOwnPropertyNames(runInNewContext('this')).filter((name) => /^[A-Z]/.test(name));
const builtIns = [...standard, 'Buffer', 'DOMException', 'AbortController', 'AbortSignal', 'clearTimeout'];

// A worker may read little but its own script, and one CommonJS file is what Node starts fastest.
const workers = await build({
  ...common,
  entryPoints: {
    node: 'node-worker/typescript/main.ts',
    compiler: 'node-worker/typescript/compiler-main.ts',
    pyodide: 'node-worker/pyodide/main.ts',
    'portable-sandbox': 'node-worker/sandbox/main.ts',
  },
  outdir: 'dist/workers',
  outExtension: { '.js': '.cjs' },
  define: { PACKED_TIME_ZONES: JSON.stringify(packTimeZones()) },
  // A program may replace the global `Map`, and the worker must keep the real one.
  banner: { js: `'use strict'; const { ${builtIns} } = globalThis;` },
  metafile: true,
});
writeLicences('dist/LICENCES.txt', [library, workers]);
embed('workers', { ...textsIn('dist/workers', '.cjs'), ...textsIn('python-worker', '.py') });

const reaper = await build({ ...common, entryPoints: ['src/core/process/reaper-main.ts'], minify: true, write: false });
embed('reaper', reaper.outputFiles[0].text);
