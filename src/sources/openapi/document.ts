import { fileURLToPath } from 'node:url';
import { messageOf } from '../../core/errors.js';
import { decodeText, InputError, readText } from '../../core/files.js';
import { decodeJson } from '../../core/json/codec.js';
import { formatPath, isRecord, type JsonPath } from '../../core/json/value.js';
import type { Keywords } from '../../schema/keywords.js';
import { unescapeStep } from '../../schema/pointer.js';
import { splitReference } from '../../schema/references.js';
import { patientFetch } from '../http.js';

export interface Parsed {
  value: unknown;
  /** An error that gives the file and the line of a value in it, or of the nearest that exists. */
  errorAt(path: JsonPath, cause: string): InputError;
}

const FETCH_TIMEOUT_MS = 30_000;

/** An OpenAPI or Swagger document, whose faults are reported with their line. */
export class ApiDocument {
  readonly root: Keywords;
  readonly isSwagger: boolean;
  readonly #targets = new Map<string, unknown>();

  constructor(
    private readonly parsed: Parsed,
    /** Where it was downloaded from. A relative server starts there. */
    readonly url?: string,
  ) {
    this.root = isRecord(parsed.value) ? parsed.value : {};
    const { openapi, swagger } = this.root;
    this.isSwagger = /^2(\.|$)/.test(String(swagger));
    if (this.isSwagger || /^3(\.[01](\.|$)|$)/.test(String(openapi))) return;
    const key = swagger === undefined ? 'openapi' : 'swagger';
    const found = this.root[key] === undefined ? 'it has no "openapi" version' : `its version is ${this.root[key]}`;
    throw parsed.errorAt([key], `this is not a Swagger 2, OpenAPI 3.0 or OpenAPI 3.1 document: ${found}.`);
  }

  /** The error for a fault in one of the document's objects, or in one key of it. */
  fault(holder: object, key: string | number | undefined, cause: string): InputError {
    return this.parsed.errorAt([...pathTo(holder, this.root), ...(key === undefined ? [] : [key])], cause);
  }

  /** What a `$ref` points to, or nothing if that is outside the document. */
  target(holder: Keywords): unknown {
    const ref = String(holder.$ref);
    if (!ref.startsWith('#/')) return undefined;
    let found = this.#targets.get(ref);
    if (found !== undefined) return found;
    found = this.root;
    for (const key of splitReference(ref)[1].split('/').slice(1).map(unescapeStep))
      found = Object.hasOwn(Object(found), key) ? (found as Keywords)[key] : undefined;
    if (!isRecord(found) && typeof found !== 'boolean')
      throw this.fault(holder, '$ref', `$ref ${JSON.stringify(ref)} leads to nothing in this document.`);
    this.#targets.set(ref, found);
    return found;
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
    const cause = `$ref ${JSON.stringify(found.$ref)} is outside this document, and nothing is fetched. Bundle the document into one file.`;
    throw this.fault(found, '$ref', cause);
  }
}

export async function readDocument(spec: string | URL | object): Promise<ApiDocument> {
  if (typeof spec !== 'string' && !(spec instanceof URL)) {
    const errorAt = (path: JsonPath, cause: string) => new InputError(`The spec, at ${formatPath(path)}: ${cause}`);
    return new ApiDocument({ value: spec, errorAt });
  }
  const given = String(spec);
  if (/^\s*\{|\n/.test(given)) return new ApiDocument(await parse(given.replace(/^\uFEFF/, ''), 'The spec'));
  if (/^https?:\/\//i.test(given)) {
    const { origin, pathname } = new URL(given);
    return new ApiDocument(await parse(await download(given, origin + pathname), origin + pathname), given);
  }
  const file = given.startsWith('file:') ? fileURLToPath(given) : given;
  return new ApiDocument(await parse(readText(file), file));
}

async function download(url: string, name: string): Promise<string> {
  try {
    const response = await patientFetch(url, { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
    const bytes = new Uint8Array(await response.arrayBuffer());
    if (!response.ok) throw new Error(`its status is ${response.status}`);
    return decodeText(bytes, 'it');
  } catch (error) {
    throw new InputError(`Cannot read ${name}: ${messageOf((error as Error).cause ?? error)}`);
  }
}

async function parse(text: string, file: string): Promise<Parsed> {
  if (!/^\s*(\{|\/[/*])/.test(text) || /\.ya?ml$/i.test(file)) return (await import('./yaml.js')).parseYaml(text, file);
  const { parseJsonc, toPlainJson } = await import('../../core/jsonc.js');
  try {
    // The parser that knows lines is far slower, so it waits for a fault.
    return { value: decodeJson(text), errorAt: (path, cause) => parseJsonc(text, file).errorAt(path, cause) };
  } catch {
    return { ...parseJsonc(text, file), value: decodeJson(toPlainJson(text)) };
  }
}

function pathTo(wanted: object, root: object): JsonPath {
  const paths = new Map<object, JsonPath>([[root, []]]);
  for (const [holder, path] of paths) {
    if (holder === wanted) return path;
    for (const [key, child] of Object.entries(holder)) {
      if (typeof child === 'object' && child !== null && !paths.has(child))
        paths.set(child, [...path, Array.isArray(holder) ? Number(key) : key]);
    }
  }
  return [];
}
