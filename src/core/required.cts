// What is loaded on first use. This file stays CommonJS in dist/, because every bundler follows a plain `require`.

// In an ES module that esbuild has bundled, CommonJS dependencies look for a global `require` to load Node's modules.
try {
  require('node:module').isBuiltin('fs');
} catch {
  Reflect.set(globalThis, 'require', process.getBuiltinModule('node:module').createRequire(process.execPath));
}

declare const __non_webpack_require__: NodeJS.Require;
const fs = require('node:fs');
const path = require('node:path');

export = {
  filename: typeof __filename === 'string' ? __filename : undefined,
  version: (): string => require('../../package.json').version,
  pyodideVersion: (): string => require('../../package.json').dependencies.pyodide,
  reaper: (): string => require('../../dist/embedded/reaper.json'),
  workers: (): Record<string, string> => require('../../dist/embedded/workers.json'),
  dependencies: {
    '@eslint-community/regexpp': () => require('@eslint-community/regexpp'),
    '@opentelemetry/api': () => require('@opentelemetry/api'),
    // This one file loads in a third of the time. Its main file also uses `require.extensions`, which webpack warns of.
    handlebars: () => require('handlebars/dist/handlebars.min.js'),
    'image-size': () => require('image-size'),
    'mime-types': () => require('mime-types'),
    re2js: () => require('re2js'),
    'smol-toml': () => require('smol-toml'),
    'zod-to-json-schema': () => require('zod-to-json-schema'),
  },
  /** Never called. A standalone Next.js build takes the files named in these ways: by Turbopack, and by webpack. */
  traced: (): unknown => [
    fs.readFileSync(path.join(__dirname, '../../../pyodide/package.json')),
    fs.readFileSync(path.join(__dirname, '../../../pyodide/pyodide-lock.json')),
    fs.readFileSync(path.join(__dirname, '../../../pyodide/pyodide.js')),
    fs.readFileSync(path.join(__dirname, '../../../pyodide/pyodide.asm.mjs')),
    fs.readFileSync(path.join(__dirname, '../../../pyodide/pyodide.asm.wasm')),
    fs.readFileSync(path.join(__dirname, '../../../pyodide/python_stdlib.zip')),
    __non_webpack_require__('fs').readdirSync(`${process.cwd()}/node_modules/pyodide`),
  ],
};
