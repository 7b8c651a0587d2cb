// The engine can hand a program an object of the worker's realm, such as the error for a full stack. That leads to the
// built-ins of the worker's realm, so none of those may be changed, and none may lead further unnoticed.
import { runInThisContext } from 'node:vm';

export type Globals = typeof globalThis & Record<string, unknown>;

/** An expression for the constructors that compile text. */
export const COMPILERS =
  '[function () {}, async function () {}, function* () {}, async function* () {}].map((f) => f.constructor)';

/** Calls `before` ahead of each way out of a realm: compiling text, and the shared symbols by which Node finds hooks. */
export function guardExits({ Symbol: symbols }: Globals, compilers: FunctionConstructor[], before: () => void): void {
  const first =
    <Args extends unknown[], Result>(work: (...args: Args) => Result) =>
    (...args: Args): Result => {
      before();
      return work(...args);
    };
  const traps = { apply: first(Reflect.apply), construct: first(Reflect.construct) } as ProxyHandler<object>;
  let base: object | undefined;
  for (const compiler of compilers) {
    const guarded = new Proxy(compiler, traps);
    Object.defineProperty(compiler.prototype, 'constructor', { value: guarded });
    if (base) Object.setPrototypeOf(compiler, base);
    base ??= guarded;
  }
  symbols.for = new Proxy(symbols.for, traps) as typeof symbols.for;
}

/** Calls `before` ahead of a program's own formatter of stacks, which is given the receivers of Node's frames. */
export function guardStacks(global: Globals, before: () => void): void {
  let { prepareStackTrace } = Error;
  Object.defineProperty(global, 'Error', { writable: false });
  Object.defineProperty(global.Error, 'prepareStackTrace', {
    get: () => prepareStackTrace,
    set(formatter) {
      before();
      prepareStackTrace = formatter;
    },
  });
  global.Error.stackTraceLimit = Error.stackTraceLimit;
}

/** Freezes the worker's own built-ins, which `names` lead to. */
export function harden(names: string[], beforeExit: () => void): void {
  const compilers: FunctionConstructor[] = runInThisContext(COMPILERS);
  guardExits(globalThis as Globals, compilers, beforeExit);
  const reached = new Set<unknown>([
    ...names.map((name) => Reflect.get(globalThis, name)),
    ...compilers,
    // Its `stack` may be a pair of functions that all errors share.
    new Error(),
    ...unnamed().map((sample) => sample && Object.getPrototypeOf(sample)),
  ]);
  for (const value of reached) {
    if (Object(value) !== value) continue;
    reached.add(Object.getPrototypeOf(value));
    for (const key of Reflect.ownKeys(Object.freeze(value as object))) {
      const { value: held, get, set } = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
      reached.add(held).add(get).add(set);
    }
  }
}

/** An instance of each built-in that no property leads to. */
function unnamed(): unknown[] {
  const { prepareStackTrace } = Error;
  Error.prepareStackTrace = (_, [site]) => site;
  const site = new Error().stack;
  Error.prepareStackTrace = prepareStackTrace;
  const iterators = [[], '', new Map(), new Set()].map((each) => each[Symbol.iterator]());
  const helpers = runInThisContext('globalThis.Iterator ? [[].values().drop(0), Iterator.from({ next() {} })] : []');
  return [site, ''.matchAll(/./g), ...iterators, ...helpers];
}
