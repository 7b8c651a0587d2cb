import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { root } from './support/system.js';

/** What each part may import, beside itself and `src/core`. A part names only those above it. */
const MAY_IMPORT = {
  'src/core': [],
  'node-worker': [],
  'src/types.ts': [],
  'src/runtime/launch': [],
  'src/runtime': ['src/runtime/launch'],
  'src/schema': [],
  'src/store': [],
  'src/tools': ['src/schema'],
  renderers: ['src/schema'],
  'src/prompt': ['renderers', 'src/schema', 'src/tools', 'src/runtime'],
  'src/golden': ['src/prompt', 'renderers', 'src/schema'],
  'src/executor': ['src/types.ts', 'src/prompt', 'renderers', 'src/schema', 'src/tools'],
  'src/sources': ['src/tools', 'src/schema'],
  'src/index.ts': ['src/types.ts', 'src/executor', 'src/runtime', 'src/prompt', 'renderers', 'src/schema', 'src/tools'],
  'src/run-code.ts': ['src/executor', 'src/prompt', 'src/tools'],
  'src/testing': ['src/executor', 'src/golden', 'src/runtime', 'src/prompt', 'renderers', 'src/schema', 'src/tools'],
  'src/adapters': ['src/index.ts'],
  'src/serve': ['src/index.ts', 'src/prompt'],
  'src/openapi.ts': ['src/sources'],
  'src/mcp.ts': ['src/sources', 'src/serve'],
  'src/cli': [
    'src/openapi.ts',
    'renderers',
    'src/index.ts',
    'src/mcp.ts',
    'src/serve',
    'src/sources',
    'src/store',
    'src/golden',
    'src/prompt',
    'src/runtime',
    'src/runtime/launch',
  ],
};
/** Launchers report a failure as the runtime does. A renderer sees the type model, and no JSON Schema. */
const FOR_LAUNCHERS = 'src/runtime/failure.ts';
const FOR_RENDERERS = 'src/schema/model.ts';

const parts = Object.keys(MAY_IMPORT);
const partOf = (file) => parts.find((part) => `${file}/`.startsWith(`${part}/`));

function importsOf(file) {
  const found = readFileSync(`${root}/${file}`, 'utf8').matchAll(/(?:from |import\(|import )'(\.[^']*)\.js'/g);
  return Array.from(found, ([, path]) => `${posix.join(posix.dirname(file), path)}.ts`);
}

function isAllowed(file, target) {
  const [from, to] = [partOf(file), partOf(target)];
  if (from === 'renderers' && to === 'src/schema') return target === FOR_RENDERERS;
  if (from === 'src/runtime/launch' && target === FOR_LAUNCHERS) return true;
  return from !== undefined && [from, 'src/core', ...MAY_IMPORT[from]].includes(to);
}

test('no two parts may import each other', () => {
  for (const [index, part] of parts.entries())
    expect(parts.slice(0, index)).toEqual(expect.arrayContaining(MAY_IMPORT[part]));
});

test('every import runs the way that its part allows', () => {
  const files = ['src', 'renderers', 'node-worker'].flatMap((folder) =>
    readdirSync(`${root}/${folder}`, { recursive: true }).map((name) => `${folder}/${name.replaceAll('\\', '/')}`),
  );
  const imports = files
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) => importsOf(file).map((to) => [file, to]));
  expect(imports.length).toBeGreaterThan(500);
  expect(imports.filter(([file, target]) => !isAllowed(file, target))).toEqual([]);
});
