// `node plain-pyodide.js FILE` is Pyodide's `python FILE`: none of our worker is in it.
import { readFileSync } from 'node:fs';
import { loadPyodide } from 'pyodide';

const [file] = process.argv.slice(2);
const folder = process.cwd();
const pyodide = await loadPyodide({ stdout: console.log, stderr: console.log });
pyodide.FS.mkdirTree(folder);
pyodide.FS.mount(pyodide.FS.filesystems.NODEFS, { root: folder }, folder);
pyodide.FS.chdir(folder);
pyodide.globals.set('__file__', file);
pyodide.runPython(readFileSync(file, 'utf8'), { filename: file });
process.exit(0);
