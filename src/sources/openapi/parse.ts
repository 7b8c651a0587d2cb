import type { InputError } from '../../core/files.js';
import { decodeJson } from '../../core/json/codec.js';
import type { JsonPath } from '../../core/json/value.js';
import { parseJsonc, toPlainJson } from '../../core/jsonc.js';
import { parseYaml } from './yaml.js';

export interface Parsed {
  value: unknown;
  /** An error that gives the file and the line of a value in it, or of the nearest that exists. */
  errorAt(path: JsonPath, cause: string): InputError;
}

export function parse(text: string, file: string): Parsed {
  if (!/^\s*(\{|\/[/*])/.test(text) || /\.ya?ml$/i.test(file)) return parseYaml(text, file);
  try {
    // The parser that knows lines is far slower, so it waits for a fault.
    return { value: decodeJson(text), errorAt: (path, cause) => parseJsonc(text, file).errorAt(path, cause) };
  } catch {
    return { ...parseJsonc(text, file), value: decodeJson(toPlainJson(text)) };
  }
}
