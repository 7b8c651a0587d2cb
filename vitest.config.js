import { defineConfig } from 'vitest/config';

// Another install of the AI SDK to test against.
const aiSdk = process.env.POLYPTC_TEST_AI_SDK;

export default defineConfig({
  oxc: { include: /\.c?ts$/ },
  resolve: { alias: aiSdk ? { 'ai/test': `${aiSdk}/dist/test/index.js`, ai: `${aiSdk}/dist/index.js` } : {} },
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/setup.ts',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
    maxWorkers: 2,
    reporters: 'dot',
    execArgv: ['--no-warnings'],
  },
});
