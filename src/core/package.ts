import required from './required.cjs';

/** Loads a dependency on first use, which keeps it out of start-up. `required.cts` lists them for bundlers. */
export function lazyRequire(name: keyof typeof required.dependencies): unknown {
  return required.dependencies[name]();
}

export function packageVersion(): string {
  return required.version();
}
