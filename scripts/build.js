// Builds dist/: the compiled source, the templates beside it, and one file for each Node worker.
import { chmodSync, cpSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { execa } from 'execa';

rmSync('dist', { recursive: true, force: true });
if ((await execa('tsc', { preferLocal: true, stdio: 'inherit', reject: false })).failed) process.exit(1);
cpSync('renderers', 'dist/renderers', { recursive: true, filter: (path) => !path.endsWith('.ts') });
chmodSync('dist/src/cli/main.js', 0o755);

// A worker may read little but its own script, and one CommonJS file is what Node starts fastest.
await build({
  entryPoints: {
    node: 'src/workers/node/main.ts',
    pyodide: 'src/workers/pyodide/main.ts',
    'portable-wall': 'src/workers/wall/main.ts',
  },
  outdir: 'dist/workers',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  target: 'node20.19',
});
