import { afterAll, describe, test } from 'vitest';
import { createRuntime } from '../../src/index.js';
import { runtimeConformance } from '../../src/testing/conformance/suite.js';
import { conforming } from '../support/backends.js';

describe.each(conforming)('$name', ({ options }) => {
  const suite = runtimeConformance((extra) => createRuntime({ ...options, ...extra }));
  afterAll(suite.dispose);
  for (const { group, name, run } of suite.cases) test(`${group}: ${name}`, run);
});
