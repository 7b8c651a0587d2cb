import type { InputError } from '../../core/files.js';
import { isRecord } from '../../core/json/value.js';
import type { Keywords } from '../../schema/keywords.js';
import { unescapeStep } from '../../schema/pointer.js';
import { splitReference } from '../../schema/references.js';
import type { Files } from './files.js';

/** An OpenAPI or Swagger document, whose faults are reported with their line. */
export class ApiDocument {
  readonly root: Keywords;
  readonly isSwagger: boolean;
  readonly #targets = new Map<Keywords, unknown>();

  constructor(
    private readonly files: Files,
    /** Where it was downloaded from. A relative server starts there. */
    readonly url?: string,
  ) {
    const { value, errorAt } = files.main;
    this.root = isRecord(value) ? value : {};
    const { openapi, swagger } = this.root;
    this.isSwagger = /^2(\.|$)/.test(String(swagger));
    if (this.isSwagger || /^3(\.[01](\.|$)|$)/.test(String(openapi))) return;
    const key = swagger === undefined ? 'openapi' : 'swagger';
    const found = this.root[key] === undefined ? 'it has no "openapi" version' : `its version is ${this.root[key]}`;
    throw errorAt([key], `this is not a Swagger 2, OpenAPI 3.0 or OpenAPI 3.1 document: ${found}.`);
  }

  /** The error for a fault in one of the document's objects, or in one key of it. */
  fault(holder: object, key: string | number, cause: string): InputError {
    return this.files.errorAt(holder, key, cause);
  }

  /** What a `$ref` points to, or nothing if that is outside the document. */
  target(holder: Keywords): unknown {
    if (this.#targets.has(holder)) return this.#targets.get(holder);
    // A pointer may lead through the reference that holds it.
    this.#targets.set(holder, undefined);
    const found = this.#find(holder);
    this.#targets.set(holder, found);
    return found;
  }

  #find(holder: Keywords): unknown {
    const [address, pointer] = splitReference(String(holder.$ref));
    const isPointer = pointer.startsWith('/') || pointer === '';
    const file = isPointer ? this.files.open(holder, address) : undefined;
    if (file === undefined) return undefined;
    let found = file.value;
    for (const key of pointer.split('/').slice(1).map(unescapeStep)) {
      // A whole table, such as `components.schemas`, may be in another file.
      if (!Object.hasOwn(Object(found), key)) found = this.follow(found);
      found = Object.hasOwn(Object(found), key) ? (found as Keywords)[key] : undefined;
    }
    if (isRecord(found) || Array.isArray(found) || typeof found === 'boolean') return found;
    throw this.fault(holder, '$ref', `$ref ${JSON.stringify(holder.$ref)} leads to nothing in this document.`);
  }

  /** The end of a chain of references. One that leaves the document is given as it is. */
  follow(value: unknown): unknown {
    const seen = new Set<unknown>();
    let here = value;
    while (isRecord(here) && typeof here.$ref === 'string') {
      if (seen.has(here)) throw this.fault(here, '$ref', `$ref ${JSON.stringify(here.$ref)} leads back to itself.`);
      seen.add(here);
      const next = this.target(here);
      if (next === undefined) break;
      here = next;
    }
    return here;
  }

  /** The object at a key, which a request cannot be built without. It is empty if the key is absent. */
  object(holder: object, key: string | number, what: string): Keywords {
    const found = this.follow((holder as Keywords)[key] ?? {});
    if (!isRecord(found)) throw this.fault(holder, key, `${what} must be an object.`);
    if (typeof found.$ref !== 'string') return found;
    const cause = `$ref ${JSON.stringify(found.$ref)} is outside this document. Only JSON and YAML files in or under the folder of its own file are read, and nothing is fetched.`;
    throw this.fault(found, '$ref', cause);
  }
}
