import { fileURLToPath } from 'node:url';
import { decodeText, InputError, readText } from '../../core/files.js';
import { patientFetch, rootCause } from '../../core/http/fetch.js';
import { formatPath, type JsonPath } from '../../core/json/value.js';
import { ApiDocument } from './document.js';
import { Files } from './files.js';
import { parse } from './parse.js';

const FETCH_TIMEOUT_MS = 30_000;

export async function readDocument(spec: string | URL | object): Promise<ApiDocument> {
  if (typeof spec !== 'string' && !(spec instanceof URL)) {
    const errorAt = (path: JsonPath, cause: string) => new InputError(`The spec, at ${formatPath(path)}: ${cause}`);
    return new ApiDocument(new Files({ value: spec, errorAt }));
  }
  const given = String(spec);
  if (/^\s*\{|\n/.test(given)) return new ApiDocument(new Files(parse(given.replace(/^\uFEFF/, ''), 'The spec')));
  if (/^https?:\/\//i.test(given)) {
    const { origin, pathname } = new URL(given);
    return new ApiDocument(new Files(parse(await download(given, origin + pathname), origin + pathname)), given);
  }
  const file = given.startsWith('file:') ? fileURLToPath(given) : given;
  return new ApiDocument(new Files(parse(readText(file), file), file));
}

async function download(url: string, name: string): Promise<string> {
  try {
    const response = await patientFetch(url, { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
    const bytes = new Uint8Array(await response.arrayBuffer());
    if (!response.ok) throw new Error(`its status is ${response.status}`);
    return decodeText(bytes, 'it');
  } catch (error) {
    throw new InputError(`Cannot read ${name}: ${rootCause(error)}`);
  }
}
