import { runInThisContext } from 'node:vm';
import type { Compiled, DeclarationKind } from '../../src/core/protocol/compiled.js';

type Setter = (value: unknown) => void;

/** A top-level name. A `hidden` one is kept off the global object, and only programs see it. */
interface Binding {
  kind: DeclarationKind;
  hidden: boolean;
  property: PropertyDescriptor;
}

const { defineProperty, getOwnPropertyDescriptor } = Object;

/** The top-level names that programs have left for later ones. src/core/typescript/declarations.ts is its other half. */
export class Retained {
  readonly #bindings = new Map<string, Binding>();
  readonly #hidden: Record<string, unknown> = Object.create(null);
  /** A program calls its own functions directly, so it is told when one is declared again. */
  readonly #callers = new Map<string, Setter[]>();
  /** What the current program's names were before it, in case it never reaches their declarations. */
  readonly #replaced = new Map<string, Binding | undefined>();
  #written = new Set<string>();

  /** Evaluates a program's function where it sees the names that earlier ones left. */
  load({ code, declared, written }: Compiled, filename: string): (helper: unknown) => Promise<unknown> {
    this.#written = new Set(written);
    for (const name of written) this.#watch(name);
    for (const [name, kind] of declared) {
      const earlier = this.#current(name);
      this.#replaced.set(name, earlier);
      if (kind === 'var') this.#define(name, kind, earlier && this.#read(name));
      else if (kind !== 'shared') this.#bind(name, { kind, hidden: false, property: deadZone(name) });
    }
    const words = Object.keys(this.#hidden).length > 0 ? new Set(code.match(/[\p{ID_Continue}$]+/gu)) : undefined;
    const wanted = Object.keys(this.#hidden).filter((name) => words?.has(name) && !this.#replaced.has(name));
    if (wanted.length === 0) return runInThisContext(code, filename);
    // Under `with`, every global is slow to reach, so constants are copied.
    const allConstant = wanted.every((name) => this.#bindings.get(name)?.kind === 'const');
    const scope = allConstant ? `const { ${wanted} } = this;` : 'with (this)';
    return runInThisContext(`(function () { ${scope} return ${code} })`, filename).call(this.#hidden);
  }

  /** Ends the temporal dead zone of a `let`, `const` or class. */
  initialize(name: string, value: unknown): void {
    const binding = this.#bindings.get(name);
    if (binding && this.#replaced.has(name)) this.#define(name, binding.kind, value);
  }

  /** Offers later programs a name that the current one has declared in the ordinary way. */
  share(name: string, kind: DeclarationKind, hidden: boolean, get: () => unknown, setOwn: Setter): void {
    const set = (value: unknown): void => {
      setOwn(value);
      this.#tellCallers(name, value);
    };
    if (kind === 'function') {
      this.#tellCallers(name, get());
      this.#callers.set(name, [...(this.#callers.get(name) ?? []), setOwn]);
    }
    if (kind === 'function' && !hidden && !this.#written.has(name)) this.#define(name, kind, get());
    else this.#bind(name, { kind, hidden, property: { get, set } });
  }

  /** A name whose declaration was not reached goes back to what it was. */
  endProgram(): void {
    for (const [name, earlier] of this.#replaced) {
      try {
        this.#read(name);
      } catch {
        if (earlier?.hidden !== false) this.#unbind(name);
        if (earlier) this.#bind(name, earlier);
      }
    }
    this.#replaced.clear();
  }

  /** The names that have a value, with it. */
  *[Symbol.iterator](): Generator<[string, unknown]> {
    for (const name of this.#bindings.keys()) {
      try {
        yield [name, this.#read(name)];
      } catch {
        // Its declaration was not reached.
      }
    }
  }

  #define(name: string, kind: DeclarationKind, value: unknown): void {
    this.#bind(name, { kind, hidden: false, property: { value, writable: kind !== 'const' } });
    this.#tellCallers(name, value);
    if (kind === 'var' || this.#written.has(name)) this.#watch(name);
  }

  /**
   * A plain property is the fastest to read. One that may be written needs a setter if it must refuse in a constant's
   * own words, or tell a function's callers.
   */
  #watch(name: string): void {
    const binding = this.#current(name);
    if (!binding || binding.property.get || (binding.kind !== 'const' && !this.#callers.has(name))) return;
    let { value } = binding.property;
    const set = (next: unknown): void => {
      if (binding.kind === 'const') throw new TypeError('Assignment to constant variable.');
      value = next;
      this.#tellCallers(name, next);
    };
    this.#bind(name, { ...binding, property: { get: () => value, set } });
  }

  #tellCallers(name: string, value: unknown): void {
    for (const set of this.#callers.get(name) ?? []) set(value);
  }

  #holder(name: string): object {
    return this.#bindings.get(name)?.hidden ? this.#hidden : globalThis;
  }

  #read(name: string): unknown {
    return Reflect.get(this.#holder(name), name);
  }

  #current(name: string): Binding | undefined {
    const [binding, property] = [this.#bindings.get(name), getOwnPropertyDescriptor(this.#holder(name), name)];
    return binding && property && { ...binding, property };
  }

  #bind(name: string, binding: Binding): void {
    delete this.#hidden[name];
    this.#bindings.set(name, binding);
    defineProperty(this.#holder(name), name, { ...binding.property, configurable: true, enumerable: binding.hidden });
  }

  #unbind(name: string): void {
    Reflect.deleteProperty(this.#holder(name), name);
    this.#bindings.delete(name);
  }
}

function deadZone(name: string): PropertyDescriptor {
  const refuse = (): never => {
    throw new ReferenceError(`Cannot access '${name}' before initialization`);
  };
  return { get: refuse, set: refuse };
}
