import { afterAll, describe, test } from 'vitest';
import { createRuntime } from '../../src/index.js';
import { runtimeConformance } from '../../src/testing/conformance/suite.js';
import { backends } from '../support/backends.js';

describe.each(backends)('$name', ({ options }) => {
  const suite = runtimeConformance((extra) => createRuntime({ ...options, ...extra }));
  afterAll(suite.dispose);
  for (const { group, name, run } of suite.cases) test(`${group}: ${name}`, run);
});
