// What lets an application's bundler take all of the library: no file is found by its path alone.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';

const REQUIRED = './core/required.cjs';

/** Puts each template's text in the place of its URL. */
export const inlineTemplates = {
  name: 'templates',
  setup: ({ onLoad }) =>
    onLoad({ filter: /[\\/]renderers[\\/]\w+[\\/][\w-]+\.ts$/ }, ({ path }) => ({
      loader: 'ts',
      contents: readFileSync(path, 'utf8').replace(/new URL\('([^']+\.hbs)', import\.meta\.url\)/g, (_, name) =>
        JSON.stringify({ text: readFileSync(join(dirname(path), name), 'utf8') }),
      ),
    })),
};

export const keepRequired = {
  name: 'required',
  setup: ({ onResolve }) => onResolve({ filter: /\/required\.cjs$/ }, () => ({ path: REQUIRED, external: true })),
};

/** It must run before any CommonJS dependency does, and esbuild orders an entry's imports as it likes. */
export function importRequiredFirst(file) {
  writeFileSync(file, `import '${REQUIRED}';\n${readFileSync(file, 'utf8')}`);
}

export function embed(name, value) {
  mkdirSync('dist/embedded', { recursive: true });
  writeFileSync(`dist/embedded/${name}.json`, JSON.stringify(value));
}

/** The text of each file with this ending, by its path in the package. */
export function textsIn(folder, ending) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(ending));
  const paths = names.map((name) => `${folder}/${name.replaceAll(sep, '/')}`).sort();
  return Object.fromEntries(paths.map((path) => [path, readFileSync(path, 'utf8')]));
}
