import { afterAll, describe, test } from 'vitest';
import { createRuntime } from '../../src/index.js';
import { runtimeConformance } from '../../src/testing/conformance/suite.js';
import { asOneAgent, conforming } from '../support/backends.js';

describe.each(conforming)('$name', ({ name: backend, options }) => {
  // The contract holds in reused processes too. CI tries Pyodide's new ones behind the other sandbox.
  const adapt = backend === 'pyodide, portable' ? asOneAgent : (runtime) => runtime;
  const suite = runtimeConformance((extra) => createRuntime({ ...options, ...extra }).then(adapt));
  afterAll(suite.dispose);
  for (const { group, name, run } of suite.cases) test(`${group}: ${name}`, run);
});
