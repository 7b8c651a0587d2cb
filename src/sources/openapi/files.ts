import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import { unescape as decodePercents } from 'node:querystring';
import { type InputError, readText } from '../../core/files.js';
import type { JsonPath } from '../../core/json/value.js';
import { isInside } from '../../core/paths.js';
import { type Parsed, parse } from './parse.js';

export interface File extends Parsed {
  path?: string;
}

/** The files of one document. Each is read when a reference first needs it. */
export class Files {
  readonly main: File;
  readonly #byPath = new Map<string, File>();
  /** The file of each object that is not in the main one. */
  readonly #homes = new Map<object, File>();

  /** Without a `path`, there are no other files. */
  constructor(main: Parsed, path?: string) {
    // A pipe, such as /dev/stdin, has no real path.
    const isOnDisk = path !== undefined && statSync(path).isFile();
    this.main = { ...main, path: isOnDisk ? realpathSync(path) : undefined };
    if (this.main.path) this.#byPath.set(this.main.path, this.main);
  }

  /** The file that an address names, as one of the document's objects gives it. Nothing, if it may not be read. */
  open(holder: object, address: string): File | undefined {
    const from = this.#homes.get(holder) ?? this.main;
    if (address === '') return from;
    if (!this.main.path || !from.path || !/^[^/\\:][^:]*\.(json|ya?ml)$/i.test(address)) return undefined;
    const named = resolve(dirname(from.path), decodePercents(address));
    return this.#byPath.get(named) ?? this.#read(named, dirname(this.main.path));
  }

  /** The error for a fault in one of the document's objects, or in one key of it. */
  errorAt(holder: object, key: string | number, cause: string): InputError {
    const { value, errorAt } = this.#homes.get(holder) ?? this.main;
    return errorAt([...(pathsIn(value).get(holder) ?? []), key], cause);
  }

  #read(named: string, folder: string): File | undefined {
    if (!existsSync(named)) return undefined;
    const path = realpathSync(named);
    // A document may come from anyone, and hidden folders are where credentials are kept.
    if (!isInside(folder, path) || `${sep}${relative(folder, path)}`.includes(`${sep}.`)) return undefined;
    let file = this.#byPath.get(path);
    if (file === undefined) {
      file = { ...parse(readText(path), path), path };
      for (const object of pathsIn(file.value).keys()) this.#homes.set(object, file);
    }
    this.#byPath.set(path, file).set(named, file);
    return file;
  }
}

function pathsIn(root: unknown): Map<object, JsonPath> {
  const paths = new Map<object, JsonPath>([[Object(root), []]]);
  for (const [holder, path] of paths) {
    for (const [key, child] of Object.entries(holder)) {
      if (typeof child === 'object' && child !== null && !paths.has(child))
        paths.set(child, [...path, Array.isArray(holder) ? Number(key) : key]);
    }
  }
  return paths;
}
