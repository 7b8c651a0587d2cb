// What a worker loads for a program that took the host too long. The build bundles it into one file.
export { compile, TOO_DEEP } from '../../src/core/typescript/compile.js';
