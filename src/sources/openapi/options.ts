import { checkKeys } from '../../core/options.js';
import type { SourceCall, SourceOptions } from '../source.js';

type HeaderValues = Readonly<Record<string, string>>;

export interface OpenApiOptions extends SourceOptions {
  /** Starts each tool's name, as in `<name>__<operationId>`. */
  name: string;
  /** A Swagger 2, OpenAPI 3.0 or OpenAPI 3.1 document, as JSON or YAML: its path, its URL, its text or its parsed value. */
  spec: string | URL | object;
  /**
   * Where every request goes. It replaces the server's whole URL, path included.
   * @default the document's first server
   */
  baseUrl?: string | URL;
  /**
   * Sent to the API's own origin, and to no other. A program can neither read nor replace them.
   * @example ({ locals }) => ({ authorization: `Bearer ${locals.token}` })
   */
  headers?: HeaderValues | ((call: SourceCall) => HeaderValues | PromiseLike<HeaderValues>);
  /**
   * Keeps only the operations that match. An entry is compared with an operation's id, its tool's name, its tags,
   * and its method and path, as in `GET /pets/{id}`. In a string, `*` stands for any text.
   * @default every operation
   */
  include?: readonly (string | RegExp)[];
  /**
   * Leaves out the operations that match, included or not.
   * @default none
   */
  exclude?: readonly (string | RegExp)[];
}

/** No message quotes a value, since a URL or a header may hold a credential. */
export function checkOptions(options: OpenApiOptions): void {
  const { name, spec, baseUrl, headers = {} } = options ?? {};
  if (typeof name !== 'string' || name === '') throw new TypeError('connectOpenApi needs a name for the API.');
  checkKeys('options', options, ['name', 'spec', 'baseUrl', 'headers', 'include', 'exclude', 'tools']);
  if (!spec) throw new TypeError(`connectOpenApi needs a spec for ${name}: a path, a URL, or the document itself.`);
  if (baseUrl !== undefined) {
    const url = URL.canParse(String(baseUrl)) ? new URL(baseUrl) : undefined;
    if (!url || !/^https?:$/.test(url.protocol))
      throw new TypeError(`The base URL of ${name} must be a whole URL that starts with http:// or https://.`);
    if (url.username || url.password)
      throw new TypeError(`The base URL of ${name} holds a user or a password. Pass an authorization header instead.`);
  }
  const isText = (value: unknown): boolean => typeof value === 'string';
  if (typeof headers !== 'function' && (Symbol.iterator in Object(headers) || !Object.values(headers).every(isText)))
    throw new TypeError(`The headers of ${name} must be a plain object of strings, or a function that gives one.`);
  for (const key of ['include', 'exclude'] as const) {
    const list = options[key] ?? [];
    if (!Array.isArray(list) || !list.every((entry) => isText(entry) || entry instanceof RegExp))
      throw new TypeError(`${key} must be a list of strings and regular expressions.`);
  }
}
