import { dirname } from 'node:path';
import process from 'node:process';
import { attach } from './attachments.js';
import { type Bindings, builtIns } from './bindings.js';
import { CallableImage } from './image.js';
import { nodeRequire, programPath, requireModule } from './modules.js';
import { captureOutput, inspect } from './output.js';
import { keepStacksToPrograms } from './stack.js';
import { jsonable } from './values.js';

/** Gives programs what a script of either module system expects, and what the runtime adds. */
export function installGlobals(bindings: Bindings): void {
  captureOutput();
  keepStacksToPrograms();
  process.argv = [process.execPath, programPath];
  // Node's own warnings are not the program's output.
  process.removeAllListeners('warning');
  const module = { id: '.', filename: programPath, exports: {} };
  const require = Object.assign((specifier: string) => requireModule(specifier, bindings.offered), nodeRequire, {
    main: module,
  });
  const script = { require, module, exports: module.exports, __filename: programPath, __dirname: dirname(programPath) };
  Object.assign(builtIns, script, { inspect, Image: CallableImage, attach, jsonable });
}
