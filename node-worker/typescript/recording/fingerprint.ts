// Sums up the variables that a program can have changed, to tell whether a replay left the same.
// No getter, proxy or other code of the program's is run. python-worker/recording/fingerprint.py does this for Python.
import process from 'node:process';
import { types } from 'node:util';
import { PLAIN_GLOBALS } from '../../../src/core/protocol/realms.js';
import type { Retained } from '../retained.js';
import type { Run } from '../run.js';
import { namesUnreplayed } from './unreplayed.js';

const MAX_BYTES = 32 * 2 ** 20;
// What these cost, against a character.
const [VALUE_COST, ARRAY_BYTE_COST] = [4, 0.25];
const WORD = /[\p{ID_Continue}$]+/gu;
// A program with one of these can reach a variable without naming it.
const REACH_ALL = /\b(?:globalThis|global|eval|Function)\b/;

const { getOwnPropertyDescriptor, getOwnPropertyNames, getPrototypeOf, keys } = Object;
const [{ toString: sourceOf }, { getTime }] = [Function.prototype, Date.prototype];
const [{ forEach: eachEntry }, { forEach: eachMember }] = [Map.prototype, Set.prototype];
const ownValue = (holder: object, key: PropertyKey): unknown => getOwnPropertyDescriptor(holder, key)?.value;

/** Made before a worker's first retained program. */
export class Fingerprints {
  readonly #notVariables = new Set(getOwnPropertyNames(globalThis));
  /** The language itself gives the same in every worker, except for its time zone and locale. These lead beyond that. */
  readonly #waysOut = new Set([
    ...[...this.#notVariables].filter((name) => !PLAIN_GLOBALS.has(name) && name !== 'setTimeout'),
    ...['import', 'require', 'module', '__dirname', '__filename', 'Date', 'Intl', 'toLocaleString', 'localeCompare'],
  ]);
  #mayDiffer = false;
  readonly #programs: string[] = [];
  // Each worker has a scratch folder of its own, where a replay makes the same files. `mkdtemp` names its own anew.
  readonly #scratch = new RegExp(`${process.env.TMPDIR?.replace(/\W/g, '.')}(?:[/\\\\][\\w.-]+)?`, 'g');

  constructor(private readonly retained: Retained) {}

  /** Empty if the variables are too large to compare, or cannot be compared. Absent if none is needed. */
  after({ request: { compiled, program, name, recording, keep }, targets }: Run): string | undefined {
    const code = compiled?.code ?? '';
    this.#programs.push(code);
    for (const space of targets.keys()) this.#notVariables.add(space);
    this.#mayDiffer ||= (program.match(WORD) ?? []).some((word) => this.#waysOut.has(word));
    if (!this.#mayDiffer || !recording || !keep || name === 'initializer') return undefined;
    try {
      return namesUnreplayed(this.#programs) ? '' : String(this.#sum(code));
    } catch {
      return '';
    }
  }

  #sum(code: string): number {
    const { crc32 } = process.getBuiltinModule('node:zlib');
    const globals = getOwnPropertyNames(globalThis).filter((name) => !this.#notVariables.has(name));
    const unnamed = new Map([...globals.map((name) => [name, ownValue(globalThis, name)] as const), ...this.retained]);
    const seen = new Set<unknown>([globalThis, process]);
    const queue: object[] = [];
    let [checksum, cost, text] = [0, 0, ''];

    function spend(more: number): void {
      cost += more;
      if (cost > MAX_BYTES) throw new RangeError();
    }
    const flush = (): void => {
      checksum = crc32(text.replaceAll(this.#scratch, ''), checksum);
      text = '';
    };
    function add(value: unknown): void {
      const isObject = typeof value === 'function' || (typeof value === 'object' && value !== null);
      if (isObject && !seen.has(value) && seen.add(value)) queue.push(value);
      const shown = isObject ? '' : String(value);
      spend(VALUE_COST + shown.length);
      text += `${shown},`;
      if (text.length > 2 ** 14) flush();
    }
    function addNamedIn(source: string): void {
      for (const name of REACH_ALL.test(source) ? [...unnamed.keys()] : (source.match(WORD) ?? [])) {
        if (unnamed.has(name)) add(unnamed.get(name));
        unnamed.delete(name);
      }
    }

    const ownSources = new Map<string, boolean>();
    /** If it is, the variables that it names count too. */
    const isProgramFunction = (value: unknown): boolean => {
      if (typeof value !== 'function') return false;
      const source = sourceOf.call(value);
      if (!ownSources.has(source)) {
        const isOwn = this.#programs.some((program) => program.includes(source));
        ownSources.set(source, isOwn);
        if (isOwn) addNamedIn(source);
      }
      return ownSources.get(source) as boolean;
    };

    addNamedIn(code);
    for (const value of queue) {
      text += ';';
      if (types.isProxy(value) || (typeof value === 'function' && !isProgramFunction(value))) continue;
      const prototype = getPrototypeOf(value);
      if (Array.isArray(value)) for (let index = 0; index < value.length; index++) add(ownValue(value, index));
      else if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) {
        const bytes = ArrayBuffer.isView(value) ? (value as Uint8Array) : new Uint8Array(value);
        spend(bytes.byteLength * ARRAY_BYTE_COST);
        checksum = crc32(bytes, checksum);
      } else {
        const isPlain = prototype === null || prototype === Object.prototype;
        if (!isPlain) addBuiltInParts(value, add);
        const kind = isPlain || types.isProxy(prototype) ? undefined : ownValue(prototype, 'constructor');
        // Node's own objects hold such things as a timer's start or a scratch file's inode.
        if (kind && !isProgramFunction(kind) && typeof value !== 'function' && !types.isNativeError(value)) continue;
        if (!isPlain) [prototype, kind].forEach(add);
        for (const key of keys(value)) {
          add(key);
          add(ownValue(value, key));
        }
      }
    }
    flush();
    return checksum;
  }
}

function addBuiltInParts(value: object, add: (part: unknown) => void): void {
  if (types.isMap(value)) eachEntry.call(value, (item, key) => void [key, item].forEach(add));
  else if (types.isSet(value)) eachMember.call(value, add);
  else if (types.isDate(value)) add(getTime.call(value));
  else if (types.isNativeError(value)) add(ownValue(value, 'message'));
}
