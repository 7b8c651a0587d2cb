import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { root } from './system.js';

/** Real tool catalogues and the JSON Schema test suite. They are others' work, so they live outside. */
const corpus = process.env.POLYPTC_CORPUS ?? join(root, '../shared');

export function corpusFiles(folder) {
  const path = join(corpus, folder);
  const names = existsSync(path) ? readdirSync(path).filter((name) => name.endsWith('.json')) : [];
  return names.map((name) => ({
    name: name.replace('.json', ''),
    data: JSON.parse(readFileSync(join(path, name), 'utf8')),
  }));
}

export function corpusTest(name, files, body) {
  test(name, (context) =>
    files.length === 0 ? context.skip('skipped: the corpus is absent; set POLYPTC_CORPUS') : body(),
  );
}

export const catalogs = corpusFiles('catalogs').map(({ name, data }) => ({ name, tools: data.tools }));
