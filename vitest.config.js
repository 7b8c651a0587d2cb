import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

// Another install of the AI SDK to test against.
const aiSdk = process.env.POLYPTC_TEST_AI_SDK;

// With no earlier run to go by, vitest starts the largest files first. The longest is a small one, and would run alone at the end.
class ConformanceFirst extends BaseSequencer {
  async sort(files) {
    const isLongest = ({ moduleId }) => moduleId.endsWith('/conformance.test.ts');
    return (await super.sort(files)).sort((a, b) => isLongest(b) - isLongest(a));
  }
}

export default defineConfig({
  oxc: { include: /\.c?ts$/ },
  resolve: { alias: aiSdk ? { 'ai/test': `${aiSdk}/dist/test/index.js`, ai: `${aiSdk}/dist/index.js` } : {} },
  test: {
    include: ['test/**/*.test.ts'],
    isolate: false,
    setupFiles: 'test/support/between-files.ts',
    globalSetup: 'test/support/setup.ts',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
    maxWorkers: 2,
    sequence: { sequencer: ConformanceFirst },
    reporters: 'dot',
    execArgv: ['--no-warnings'],
  },
});
