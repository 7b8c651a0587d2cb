// Builds dist/: the compiled source, and the templates beside it.
import { chmodSync, cpSync, rmSync } from 'node:fs';
import { execa } from 'execa';

rmSync('dist', { recursive: true, force: true });
if ((await execa('tsc', { preferLocal: true, stdio: 'inherit', reject: false })).failed) process.exit(1);
cpSync('renderers', 'dist/renderers', { recursive: true, filter: (path) => !path.endsWith('.ts') });
chmodSync('dist/src/cli/main.js', 0o755);
