import { packagePath } from '../../core/package.js';

/** The built file that a Node process runs. */
export function workerScript(name: 'node' | 'compiler' | 'pyodide' | 'portable-sandbox'): string {
  return packagePath('dist/workers', `${name}.cjs`);
}
