import type { Backend } from './types.js';

/** What CPython and Pyodide share: the worker compiles programs itself. */
export const PYTHON: Pick<Backend, 'translate' | 'rehearsal'> = {
  translate: (program) => program,
  rehearsal: 'for _ in ():\n    pass\nprint(await __rehearsal__.echo(a=[1, 1.5, "x"]))\nreturn 1',
};
