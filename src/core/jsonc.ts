import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { InputError } from './files.js';

export interface JsoncFile {
  value: unknown;
  /** An error that gives the file and the line of a value in it, or of the nearest that exists. */
  errorAt(path: readonly (string | number)[], cause: string): InputError;
}

/** JSON as editors keep it: comments and trailing commas are fine. No error quotes the text. */
export function parseJsonc(text: string, file: string): JsoncFile {
  const faults: ParseError[] = [];
  const tree = parseTree(text, faults, { allowTrailingComma: true });
  const errorAtOffset = (offset: number, cause: string): InputError =>
    new InputError(`${file}, line ${text.slice(0, offset).split(/\r\n?|\n/).length}: ${cause}`);
  const [fault] = faults;
  if (fault || !tree) {
    const words =
      fault && text.trim()
        ? printParseErrorCode(fault.error)
            .replace(/\B[A-Z]/g, ' $&')
            .toLowerCase()
        : 'it is empty';
    throw errorAtOffset(fault?.offset ?? 0, `this is not valid JSON (${words}).`);
  }
  const offsetOf = (path: readonly (string | number)[]): number =>
    findNodeAtLocation(tree, [...path])?.offset ?? offsetOf(path.slice(0, -1));
  return { value: getNodeValue(tree), errorAt: (path, cause) => errorAtOffset(offsetOf(path), cause) };
}

/** The plain JSON of a text that `parseJsonc` accepts, with every number as it was written. */
export function toPlainJson(text: string): string {
  const scanner = createScanner(text, true);
  const tokens: string[] = [];
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
    if ((token === '}' || token === ']') && tokens.at(-1) === ',') tokens.pop();
    tokens.push(token);
  }
  return tokens.join('');
}
