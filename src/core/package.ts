import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** Loads a CommonJS dependency on first use, which keeps it out of start-up. */
export const lazyRequire = createRequire(import.meta.url);

const manifest = lazyRequire.resolve('polyptc/package.json');

export function packagePath(...parts: string[]): string {
  return join(dirname(manifest), ...parts);
}

export function packageVersion(): string {
  return lazyRequire(manifest).version;
}
