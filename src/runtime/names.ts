import { isRecord } from '../core/json/value.js';
import { JAVASCRIPT_KEYWORDS, PYTHON_KEYWORDS } from '../core/keywords.js';
import type { BindingNamespace } from '../core/runtime.js';
import { isIdentifier } from '../core/text.js';

const TAKEN = new Set([
  'match',
  'type',
  '_',
  'console',
  'inspect',
  'Image',
  'undefined',
  'NaN',
  'Infinity',
  'globalThis',
]);
const ERROR_MEMBERS = new Set(['name', 'message', 'stack', 'args', 'with_traceback', 'add_note']);
const DUNDER = /^__.+__$/s;

/** A list of namespaces is valid on every backend or on none. */
export function checkBindings(bindings: readonly BindingNamespace[]): void {
  if (!Array.isArray(bindings)) throw new TypeError('bindings must be a list of namespaces; pass [] for none.');
  const seen = new Set<string>();
  // Namespaces may share one.
  const errorClasses = new Set<string>();
  const claim = (what: string, name: unknown): void => {
    const fault = nameFault(name, seen);
    if (fault) throw new TypeError(`The ${what} ${JSON.stringify(name)} ${fault}. Choose another name.`);
    seen.add(name as string);
  };
  for (const { global, functions, errorClass } of bindings as BindingNamespace[]) {
    claim('binding global', global);
    if (!isRecord(functions)) throw new TypeError(`${global} needs an object of functions.`);
    for (const name of Object.keys(functions)) {
      if (typeof functions[name] !== 'function')
        throw new TypeError(`${global}[${JSON.stringify(name)}] is not a function.`);
    }
    if (errorClass === undefined) continue;
    if (!errorClasses.has(errorClass.name)) claim('error class', errorClass.name);
    errorClasses.add(errorClass.name);
    const property = errorClass.memberNameProperty;
    if (typeof property !== 'string' || property === '' || ERROR_MEMBERS.has(property) || DUNDER.test(property)) {
      throw new TypeError(
        `The memberNameProperty ${JSON.stringify(property)} is empty, or one that errors use. Choose another name.`,
      );
    }
  }
}

function nameFault(name: unknown, seen: Set<string>): string | undefined {
  if (typeof name !== 'string' || !isIdentifier(name)) return 'does not match [A-Za-z_][A-Za-z0-9_]*';
  if (JAVASCRIPT_KEYWORDS.has(name)) return 'is reserved in JavaScript';
  if (PYTHON_KEYWORDS.has(name)) return 'is reserved in Python';
  if (TAKEN.has(name) || DUNDER.test(name)) return 'is reserved for the language or the runtime';
  return seen.has(name) ? 'is used twice' : undefined;
}
