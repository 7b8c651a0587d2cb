import type { McpServerConfig } from './server-config.js';

const SECRET_WORD =
  /(token|secret|password|passwd|passphrase|credentials?|cookie|(api|access|private|license)keys?)$|^(authorization|pass|pwd|pat)$/;
// These may name a credential, or only a column or a mode, so the value decides.
const DOUBTFUL_WORD = /(keys?|tokens|signature)$|^(auth|sig)$/;
// As the last word of a name, these make its value a fact about a secret.
const PUBLIC_WORD =
  /^(url|uri|endpoint|host|domain|id|name|user|username|email|type|mode|method|file|path|dir|header|field|limit|ttl)$/;
const PUBLIC_KEY = /(partition|sort|primary|foreign|range|hash|cache|public|project|routing|object|idempotency)keys?$/;
const KNOWN_FORM = /^(sk-|[sr]k_(live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abpr]-|AKIA|AIza|eyJ)[\w.-]{12,}$/;
const MASK = '[secret]';
const MIN_CHARS_IN_MESSAGES = 4;

/** A server's credentials, and how to hide them. */
export class Secrets {
  /** Longest first, in case one holds another. */
  #all: string[] = [];
  #distinctive: string[] = [];

  constructor(server: McpServerConfig) {
    const { args = [], headers, oauth, url = '' } = server;
    const flags = args.flatMap((arg, index): [string, string][] => {
      const [, flag, value = args[index + 1] ?? ''] = /^(-{0,2}[\w-]+)(?:(?:=|: ?)(.*))?$/s.exec(arg) ?? [];
      return flag && (flag.startsWith('-') || flag !== arg) ? [[flag, value]] : [['', arg]];
    });
    const named = [server.variables, server.env, typeof headers === 'function' ? {} : headers].flatMap((table) =>
      Object.entries(table ?? {}),
    );
    const inUrls = [url, ...args, ...named.map(([, value]) => value)].flatMap(partsOfUrl);
    this.addNamed([...named, ...flags, ...inUrls, ['secret', oauth?.clientSecret ?? '']]);
  }

  get isEmpty(): boolean {
    return this.#all.length === 0;
  }

  addNamed(entries: readonly [name: string, value: string][]): void {
    const values = entries.flatMap(([name, given]) => {
      const value = String(given).replace(/^(?:bearer|basic|token) /i, '');
      return value.length >= MIN_CHARS_IN_MESSAGES && isCredential(name, value) ? value : [];
    });
    // A server may quote a value inside JSON text, or in an address.
    const forms = values.flatMap((value) => [
      value,
      JSON.stringify(value).slice(1, -1),
      new URLSearchParams({ value }).toString().slice('value='.length),
    ]);
    if (forms.every((form) => this.#all.includes(form))) return;
    this.#all = [...new Set([...this.#all, ...forms])].sort((a, b) => b.length - a.length);
    // A short password may well be a plain word or a number, and masking that in all output would falsify it.
    this.#distinctive = this.#all.filter((form) => form.length >= 12 || (form.length >= 6 && isMixed(form)));
  }

  /** For a program's output, and whatever else is shown. */
  readonly mask = (text: string): string => hide(this.#distinctive, text);

  /** For our own messages about the server, and its standard error. */
  readonly maskMessage = (text: string): string => hide(this.#all, text);
}

function hide(forms: readonly string[], text: string): string {
  return forms.reduce((masked, form) => masked.replaceAll(form, MASK), text);
}

function isCredential(name: string, value: string): boolean {
  if (KNOWN_FORM.test(value)) return true;
  if (/^(?:(?:\.{0,2}\/|~|[A-Z]:\\)[\w./\\ -]*|true|false)$/.test(value)) return false;
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);
  const joined = words.join('');
  if (PUBLIC_WORD.test(words.at(-1) ?? '') || PUBLIC_KEY.test(joined)) return false;
  if ([...words, joined].some((word) => SECRET_WORD.test(word))) return true;
  const looksRandom = value.length >= 12 && /\d[a-z]|[a-z]\d|\d{6}/i.test(value) && !/\s/.test(value);
  return looksRandom && words.some((word) => DOUBTFUL_WORD.test(word));
}

function isMixed(value: string): boolean {
  return /[a-z]/i.test(value) && /[^a-z_ -]/i.test(value);
}

function partsOfUrl(text: string): [string, string][] {
  if (!URL.canParse(text)) return [];
  const { password, searchParams } = new URL(text);
  return [['password', password], ['password', new URLSearchParams(`p=${password}`).get('p') ?? ''], ...searchParams];
}
