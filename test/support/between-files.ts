import { afterAll, vi } from 'vitest';

// Test files share a process, since loading the library again for each took a fifth of the time.
afterAll(() => {
  vi.restoreAllMocks().unstubAllEnvs().unstubAllGlobals().useRealTimers();
});
