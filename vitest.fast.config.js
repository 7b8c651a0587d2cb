import { defineConfig } from 'vitest/config';
import all from './vitest.config.js';

// What most changes touch, and takes seconds.
export default defineConfig({
  ...all,
  test: {
    ...all.test,
    // Where it is the only Python, Pyodide would take most of the time.
    testNamePattern: /^(?!.*pyodide)/,
    include: [
      'test/layers.test.ts',
      'test/core/*.test.ts',
      'test/tools/{json-schema,patterns,zod}.test.ts',
      'test/prompt/{search,stability}.test.ts',
      'test/executor/{batches,check,pipeline,values}.test.ts',
      'test/mcp/{config,secrets}.test.ts',
      'test/openapi/requests.test.ts',
    ],
  },
});
