import { mapLeaves } from '../../core/json/value.js';
import type { McpServerConfig } from './config.js';

const SECRET_WORD =
  /(key|token|secret|password|passwd|passphrase|credential|cookie|signature)s?$|^(auth|authorization|pass|pat|sig)$/;
// As the last word of a name, these make its value a fact about a secret.
const PUBLIC_WORD = /^(url|uri|endpoint|host|domain|id|name|user|username|email|type|mode|method|file|path|dir)$/;
const MASK = '[secret]';
// A short password may well be a plain word, and masking that in results would falsify them.
const MIN_CHARS_IN_DATA = 12;
const MIN_CHARS_IN_MESSAGES = 4;

export interface Masks {
  /** For our own messages and a server's errors: every value that may be a secret. */
  message(text: string): string;
  /** For tool lists and results: the values that surely are. */
  data<T>(value: T): T;
}

export function masksFor(server: McpServerConfig): Masks {
  const named = Object.entries({ ...server.variables, ...server.env, ...server.headers });
  const args = server.args ?? [];
  const flagged = args.flatMap((arg, index) => {
    const [, flag = '', value = args[index + 1] ?? ''] = /^(--?[\w-]+)(?:=(.*))?$/s.exec(arg) ?? [];
    return namesSecret(flag) ? [value] : [];
  });
  const sure = [
    ...named
      .filter(([name]) => namesSecret(name))
      .flatMap(([, value]) => [value, value.replace(/^(?:bearer|basic|token) /i, '')]),
    ...flagged,
    ...[server.url ?? '', ...args, ...named.map(([, value]) => value)].flatMap(secretsInUrl),
  ].filter((value) => !/^(?:[/~]|[A-Z]:\\)[\w./\\ -]*$/.test(value));
  const possible = Object.values({ ...server.env, ...server.headers }).filter((value) => value.length >= 8);
  const inData = masker(sure, MIN_CHARS_IN_DATA);
  return {
    message: masker([...sure, ...possible], MIN_CHARS_IN_MESSAGES) ?? String,
    data: <T>(value: T) =>
      inData ? (mapLeaves(value, (leaf) => (typeof leaf === 'string' ? inData(leaf) : leaf)) as T) : value,
  };
}

function namesSecret(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);
  return words.some((word) => SECRET_WORD.test(word)) && !PUBLIC_WORD.test(words.at(-1) ?? '');
}

function secretsInUrl(text: string): string[] {
  if (!URL.canParse(text)) return [];
  const { password, searchParams } = new URL(text);
  return [password, ...[...searchParams].filter(([name]) => namesSecret(name)).map(([, value]) => value)];
}

function masker(values: string[], minChars: number): ((text: string) => string) | undefined {
  const long = values.filter((value) => value.length >= minChars);
  // A server may quote a value inside JSON text.
  const forms = [...new Set(long.flatMap((value) => [value, JSON.stringify(value).slice(1, -1)]))].sort(
    (a, b) => b.length - a.length,
  );
  return forms.length === 0 ? undefined : (text) => forms.reduce((masked, form) => masked.replaceAll(form, MASK), text);
}
