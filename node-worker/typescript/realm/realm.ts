import process from 'node:process';
import { constants, createContext, runInContext, Script } from 'node:vm';
import { decodeJson } from '../../../src/core/json/codec.js';
import type { Compiled } from '../../../src/core/protocol/compiled.js';
import { Kind, packFrame } from '../../../src/core/protocol/frames.js';
import { PLAIN_CONSOLE, PLAIN_GLOBALS } from '../../../src/core/protocol/realms.js';
import { FRAMES_OUT, writeAll } from '../../descriptors.js';
import { CallError } from '../call-error.js';
import { inspect } from '../output.js';
import { COMPILERS, type Globals, guardExits, guardStacks, harden } from './harden.js';

const isInstance = Function.prototype[Symbol.hasInstance];
const workerClasses = new Map<unknown, string>([[CallError, 'CallError']]);
let setUp: Script | undefined;
let latest: Realm | undefined;

/**
 * New built-ins and globals, for one plain program. It is given only functions made for it, and values of its own
 * realm. Before it gets anything else, the host is told that the process is spent, and will not use it again.
 */
export class Realm {
  readonly global = createContext(constants.DONT_CONTEXTIFY) as Globals;
  /** Its built-ins, as they were before a program could replace them. */
  readonly standard = Object.fromEntries(
    Object.getOwnPropertyNames(this.global).map((name) => [name, this.global[name]]),
  ) as Globals & { CallError: typeof CallError };
  readonly #parse = this.standard.JSON.parse;
  isSpent = false;

  constructor() {
    const { global, standard } = this;
    if (latest === undefined) prepareWorker(Object.keys(standard));
    latest = this;
    setUp ??= new Script(`[class CallError extends Error {}, ...${COMPILERS}]`);
    const [callError, ...compilers] = setUp.runInContext(global);
    standard.CallError = callError;
    guardExits(global, compilers, () => this.spend());
    for (const name of Object.keys(standard)) if (!PLAIN_GLOBALS.has(name)) delete global[name];
    guardStacks(global, () => this.spend());
    const printers = Object.fromEntries(PLAIN_CONSOLE.map((name) => [name, this.#printer(name, console[name])]));
    Object.assign(global, { console: this.adopt(printers), inspect: this.#printer('inspect', inspect) });
    // A printer, or a full stack, may throw one of the worker's errors.
    for (const kind of [global.Error, global.Object]) acceptTwins(kind);
  }

  /** Evaluates a program's function. */
  load({ code }: Compiled, filename: string): (helper: unknown) => Promise<unknown> {
    const program = runInContext(code, this.global, filename);
    // To `await` another realm's promise would take two more turns, in which a failed program would go on.
    return (helper) => Object.defineProperty(program(helper), 'constructor', { value: Promise });
  }

  /** Makes a new function, list or plain object this realm's own. */
  adopt<Value extends object>(value: Value): Value {
    const kind = typeof value === 'function' ? 'Function' : Array.isArray(value) ? 'Array' : 'Object';
    return Object.setPrototypeOf(value, this.standard[kind].prototype);
  }

  decode(text: string, hasBigNumbers: boolean): unknown {
    if (!hasBigNumbers) return this.#parse(text);
    const root = decodeJson(text);
    const parts: unknown[] = [root];
    for (const part of parts)
      if (typeof part === 'object' && part !== null)
        for (const child of Object.values(this.adopt(part))) parts.push(child);
    return root;
  }

  #printer(name: string, print: (...values: unknown[]) => void): unknown {
    const printer = (...values: unknown[]): void => {
      try {
        print(...values);
      } catch (thrown) {
        // Node's own errors have classes that are shared, and not frozen.
        if (isInstance.call(Error, thrown) && !Object.isFrozen(Object.getPrototypeOf(thrown))) this.spend();
        throw thrown;
      }
    };
    return this.adopt(Object.defineProperty(printer, 'name', { value: name }));
  }

  /** Gives up the process, and with that there is no reason to withhold any global. */
  spend(): void {
    if (this.isSpent) return;
    writeAll(FRAMES_OUT, packFrame(Kind.spent));
    this.isSpent = true;
    const { global, standard } = this;
    for (const [name, value] of Object.entries(standard)) {
      if (name === 'CallError') continue;
      if (!Object.hasOwn(global, name)) Reflect.set(global, name, value);
      if (typeof value === 'function' && /^[A-Z]/.test(name)) acceptTwins(value);
    }
    Reflect.setPrototypeOf(global.console, console);
    for (const name of [globalThis, Object.getPrototypeOf(globalThis)].flatMap(Object.getOwnPropertyNames)) {
      if (name in global) continue;
      const get = (): unknown => (name === 'global' ? global : Reflect.get(globalThis, name));
      const set = (value: unknown): void => void Object.defineProperty(global, name, { value, writable: true });
      Object.defineProperty(global, name, { get, set, configurable: true });
    }
  }
}

/** The memory that this process has for JavaScript, garbage included. */
export function heldBytes(): number {
  const { total_physical_size: heap, external_memory: buffers } = process
    .getBuiltinModule('node:v8')
    .getHeapStatistics();
  return heap + buffers;
}

function prepareWorker(standardNames: string[]): void {
  // Node's modules may not load once the built-ins are frozen.
  heldBytes();
  // The worker words a failure by the class of what was thrown.
  for (const kind of [Error, ArrayBuffer]) acceptTwins(kind);
  const names = standardNames.filter((name) => name !== 'globalThis' && name !== 'console');
  for (const name of names) workerClasses.set(Reflect.get(globalThis, name), name);
  harden(names, () => latest?.spend());
}

/** Has `instanceof` take a built-in class of the worker's and that of the program's for one, here and in subclasses. */
function acceptTwins(kind: object): void {
  const { value } = {
    value(instance: unknown): boolean {
      return isInstance.call(this, instance) || isInstance.call(twinOf(this), instance);
    },
  };
  Reflect.defineProperty(kind, Symbol.hasInstance, { value });
}

function twinOf(kind: unknown): unknown {
  const { standard } = latest as Realm;
  for (const [own, name] of workerClasses) {
    if (kind === own) return standard[name];
    if (kind === standard[name]) return own;
  }
  return undefined;
}
