// Which parts of a config's values are credentials.
import { unescape as decodePercents } from 'node:querystring';

export type Named = readonly [name: string, value: string];

const SECRET_WORD =
  /(token|secret|password|passwd|passphrase|credentials?|cookie|(api|access|private|license)keys?)$|^(authorization|pass|pwd|pat)$/;
// These may name a credential, or only a column or a mode, so the value decides.
const DOUBTFUL_WORD = /(keys?|tokens|signature)$|^(auth|sig)$/;
// As the last word of a name, these make its value a fact about a secret.
const PUBLIC_WORD =
  /^(url|uri|endpoint|host|domain|id|name|user|username|email|type|mode|method|file|path|dir|header|field|limit|ttl)$/;
const PUBLIC_KEY = /(partition|sort|primary|foreign|range|hash|cache|public|project|routing|object|idempotency)keys?$/;
const KNOWN_FORM = /^(sk-|[sr]k_(live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abpr]-|AKIA|AIza|eyJ)[\w.-]{12,}$/;
const PATH_OR_FLAG = /^(?:(?:\.{0,2}\/|~|[A-Z]:\\)[\w./\\ -]*|true|false)$/;
// One key in 64 starts with a slash, as a path does.
const BASE64_KEY = /^(?=(?:[^A-Z]*[A-Z]){6})[A-Za-z\d+/]{32,}$/;
// A connection string or a cookie has `name=value;`, and JSON text has `"name": "value"`.
const FIELD = /(?:^|;)\s*([\w .-]+)=([^;]+)|"([\w .-]+)"\s*:\s*"([^"]+)"/g;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;
const MIN_CHARS = 4;

/** The value, if it is a credential, and those that it holds. */
export function credentialsIn([name, given]: Named): string[] {
  const value = String(given).replace(/^(?:bearer|basic|token) /i, '');
  const inner = [...partsOfUrl(name, value), ...fieldsOf(name, value), ...basicLogin(String(given))];
  return [...(value.length >= MIN_CHARS && isCredential(name, value) ? [value] : []), ...inner.flatMap(credentialsIn)];
}

function isCredential(name: string, value: string): boolean {
  if (KNOWN_FORM.test(value)) return true;
  if (PATH_OR_FLAG.test(value) && !BASE64_KEY.test(value)) return false;
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);
  const joined = words.join('');
  if (PUBLIC_WORD.test(words.at(-1) ?? '') || PUBLIC_KEY.test(joined)) return false;
  if ([...words, joined].some((word) => SECRET_WORD.test(word))) return true;
  return looksRandom(value) && words.some((word) => DOUBTFUL_WORD.test(word));
}

function looksRandom(value: string): boolean {
  return value.length >= 12 && /\d[a-z]|[a-z]\d|\d{6}/i.test(value) && !/\s/.test(value);
}

/** Unlike a slug, a date or a version, it holds no words. */
function isOpaque(step: string): boolean {
  const changes = step.match(/\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])/g) ?? [];
  const hasLongRun = step.split(/[^a-z\d]/i).some((run) => run.length >= 16 && /\d/.test(run));
  return UUID.test(step) || hasLongRun || (step.length >= 16 && changes.length >= 5);
}

function partsOfUrl(name: string, text: string): Named[] {
  if (!URL.canParse(text)) return [];
  const { username, password, pathname, searchParams } = new URL(text);
  // A webhook has no key but the end of its address.
  const isHook = /webhook/i.test(name);
  // Some servers have their key as one step of their path. In other addresses, such a step is an id that programs need.
  const isServer = name === '' || /mcp/i.test(name);
  return [
    ['password', password],
    ['password', new URLSearchParams(`p=${password}`).get('p') ?? ''],
    ['key', password === '' ? username : ''],
    ['key', isHook ? (pathname.split('/').findLast(Boolean) ?? '') : ''],
    ...(isServer ? pathname.split('/').filter(isOpaque) : []).flatMap((step): Named[] => [
      ['secret', step],
      ['secret', decodePercents(step)],
    ]),
    ...searchParams,
  ];
}

function fieldsOf(name: string, text: string): Named[] {
  return Array.from(text.matchAll(FIELD), ([, field, value, key, quoted]): Named => {
    // A session's cookie may have any name.
    return [/cookie$/i.test(name) ? 'key' : String(field ?? key), String(value ?? quoted).trim()];
  });
}

/** Some APIs take their key as the user's name. */
function basicLogin(text: string): Named[] {
  if (!/^basic /i.test(text)) return [];
  const [, user = '', password = ''] = /^([^:]*):(.*)$/s.exec(Buffer.from(text.slice(6), 'base64').toString()) ?? [];
  return [password.length < MIN_CHARS ? ['key', user] : ['password', password]];
}
