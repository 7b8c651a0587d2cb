import { inspect } from 'node:util';
import { messageOf } from '../../src/core/errors.js';
import { missingFunction, spell } from '../../src/core/function-names.js';
import { encodeJson } from '../../src/core/json/codec.js';
import { type Frame, Kind, type Payload, RAW_TARGET } from '../../src/core/protocol/frames.js';
import type { ErrorClass, RejectMessage, RunMessage } from '../../src/core/protocol/messages.js';
import { shorten } from '../../src/core/text.js';
import { CallError } from './call-error.js';
import type { Channel } from './channel.js';
import { NativePromise } from './promises.js';
import type { Realm } from './realm/realm.js';
import { liveRun, type Run } from './run.js';
import { framesOf } from './stack.js';
import { packArgument, readReply } from './values.js';

type HostFunction = (...args: unknown[]) => Promise<unknown>;

/** Names here are globals that sit beneath the program's own, so it may shadow them as in any script. */
export const builtIns: Record<string, unknown> = Object.getPrototypeOf(globalThis);

const NODE_GLOBALS = new Set(Object.getOwnPropertyNames(globalThis));

/** The host's namespaces. A function saved earlier calls the current run's host. */
export class Bindings {
  /** What the current run was given, by global name. */
  offered: Record<string, unknown> = {};
  readonly #errorClasses = new Map<string, typeof CallError>();
  readonly #errors = new Map<string, ErrorClass | undefined>();
  readonly #strict = new WeakMap<object, object>();

  /** The classes of the realm that programs run in. */
  readonly #classes: { Promise: PromiseConstructor; TypeError: TypeErrorConstructor; CallError: typeof CallError };

  constructor(
    private readonly channel: Channel,
    private readonly realm?: Realm,
  ) {
    this.#classes = realm?.standard ?? { Promise: NativePromise, TypeError, CallError };
  }

  install(run: Run): void {
    for (const name of Object.keys(this.offered)) delete builtIns[name];
    this.offered = {};
    let target = 0;
    for (const { global, functions, errorClass } of run.request.namespaces) {
      run.targets.set(global, new Map(functions.map((name) => [name, target++])));
      this.#errors.set(global, errorClass);
      this.offered[global] = this.#namespace(global);
      if (errorClass) this.offered[errorClass.name] = this.#errorClass(errorClass.name);
    }
    if (this.realm) return void Object.assign(this.realm.global, this.offered);
    // A namespace may have the name of one of Node's own globals, such as `crypto`.
    for (const name of Object.keys(this.offered))
      if (NODE_GLOBALS.delete(name)) Reflect.deleteProperty(globalThis, name);
    Object.assign(builtIns, this.offered);
  }

  /** For a namespace, a view of it that throws on a name that it lacks. */
  strictly(value: object): object {
    return this.#strict.get(value) ?? value;
  }

  #own<Value extends object>(value: Value): Value {
    return this.realm?.adopt(value) ?? value;
  }

  #errorClass(name: string): typeof CallError {
    const { CallError } = this.#classes;
    const made = this.#errorClasses.get(name) ?? ({ [name]: class extends CallError {} }[name] as typeof CallError);
    Object.defineProperty(made.prototype, 'name', { value: name, writable: true, configurable: true });
    this.#errorClasses.set(name, made);
    return made;
  }

  #namespace(space: string): object {
    const made = new Map<string, HostFunction>();
    const names = (): string[] => [...(liveRun()?.targets.get(space)?.keys() ?? [])];
    const find = (name: string | symbol): HostFunction | undefined => {
      const run = liveRun();
      // Work that a finished run left behind finds any function, and its call never settles.
      if (typeof name === 'symbol' || (run && !run.targets.get(space)?.has(name))) return undefined;
      if (!made.has(name))
        made.set(
          name,
          Object.defineProperty(this.#function(space, name, 0), 'raw', {
            value: this.#function(space, name, RAW_TARGET),
          }),
        );
      return made.get(name);
    };
    const miss = (name: string | symbol): undefined => {
      const run = liveRun();
      if (run && typeof name === 'string') run.missed = { space, name };
    };
    const shown = { [inspect.custom]: () => `[${space}: ${names().join(', ')}]` };
    const namespace = new Proxy(this.#own(shown), {
      get: (_, name) => find(name) ?? (name === inspect.custom ? shown[inspect.custom] : miss(name)),
      has: (_, name) => find(name) !== undefined,
      ownKeys: names,
      getOwnPropertyDescriptor: (_, name) => find(name) && { value: find(name), enumerable: true, configurable: true },
      set: () => false,
    });
    const refuse = (name: string): never => {
      throw Object.assign(new this.#classes.TypeError(missingFunction(space, name, names())), { code: 'UNKNOWN_TOOL' });
    };
    this.#strict.set(namespace, new Proxy({}, { get: (_, name) => find(name) ?? refuse(String(name)) }));
    return namespace;
  }

  #function(space: string, name: string, offset: number): HostFunction {
    const call: HostFunction = (...args) => {
      const site = new Error();
      const promise: Promise<unknown> = new this.#classes.Promise((resolve, reject) => {
        const run = liveRun();
        if (run === undefined) return;
        const fail = (rejection: RejectMessage): void => reject(this.#failure(space, rejection, site));
        const targets = run.targets.get(space);
        const target = targets?.get(name);
        if (target === undefined) {
          return fail({
            name,
            message: missingFunction(space, name, [...(targets?.keys() ?? [])]),
            code: 'UNKNOWN_TOOL',
          });
        }
        // Emptied, since `settle` keeps this scope alive. Many calls may be open, each with a large argument.
        const [kind, payload] = toRequest(spell(space, name), args.splice(0), run.request);
        const settle = (reply: Frame | undefined): void => {
          if (reply === undefined)
            return reject(new DOMException('The run that made this call has ended.', 'AbortError'));
          const value = readReply(reply, this.realm);
          if (reply.kind === Kind.result) return resolve(value);
          fail(value as RejectMessage);
        };
        this.channel.request(kind, target + offset, payload, { settle, promise: () => promise });
      });
      return promise;
    };
    return Object.defineProperty(this.#own(call), 'name', { value: name });
  }

  #failure(space: string, { name, message, ...details }: RejectMessage, site: Error): Error {
    const spec = this.#errors.get(space);
    const error = new (spec ? this.#errorClass(spec.name) : this.#classes.CallError)(message);
    error.stack = [`${error.name}: ${message}`, ...framesOf(site)].join('\n');
    // The function's name is set last, since its property may itself be `code` or `data`.
    Object.assign(error, details);
    if (spec) Object.defineProperty(error, spec.memberNameProperty, { value: name, enumerable: true, writable: true });
    return error;
  }
}

/** A call that cannot be made goes to the host too, which counts it. */
function toRequest(label: string, args: unknown[], request: RunMessage): [kind: number, payload: Payload] {
  const [argument = {}, index, list] = args;
  const isMapping = Array.isArray(list) && list[index as number] === argument;
  let complaint = `${label} takes one object of arguments, not ${args.length} arguments.`;
  try {
    if (args.length <= 1 || isMapping) return [Kind.call, packArgument(argument, request)];
  } catch (error) {
    complaint = shorten(`The argument of ${label} was not sent: ${messageOf(error)}`, 4000);
  }
  return [Kind.miscall, encodeJson(complaint)];
}
