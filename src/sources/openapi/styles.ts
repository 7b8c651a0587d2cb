// How a parameter's value is written. Names and values are escaped one by one, so none can add a delimiter.
import { encodeJson } from '../../core/json/codec.js';
import { isRecord } from '../../core/json/value.js';

export interface Style {
  style: string;
  explode: boolean;
  allowReserved?: boolean;
  /** Whether the value is sent as its JSON text. */
  isJson?: boolean;
}

type Escape = (text: string) => string;

const DELIMITERS: Record<string, string> = { spaceDelimited: ' ', tabDelimited: '\t', pipeDelimited: '|' };
// Of the reserved characters, & # + ; and = would end a value or change it.
const HARMLESS_RESERVED = /%(2[147-9ACF]|3[AF]|40|5[BD])/g;

export function escapeUrl(text: string): string {
  if (/\p{Cs}/u.test(text)) throw new Error('A parameter holds half of a surrogate pair, which no URL can carry.');
  return encodeURIComponent(text).replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
}

export function toText(value: unknown): string {
  return typeof value === 'string' ? value : value === null ? '' : encodeJson(value);
}

/** The text of a path or header parameter. */
export function writeInline(name: string, given: unknown, style: Style, encode: Escape): string {
  if (style.style === 'matrix') return `;${writePairs(name, given, style).join(';')}`;
  const value = style.isJson ? encodeJson(given) : given;
  const items = itemsOf(value, encode, style.explode);
  if (style.style === 'label') return `.${items.join(style.explode ? '.' : ',')}`;
  return items.join(delimiterOf(style, encode));
}

/** The `name=value` pairs of a query, cookie or form parameter. */
export function writePairs(name: string, given: unknown, style: Style): string[] {
  const value = style.isJson ? encodeJson(given) : given;
  const encode: Escape = style.allowReserved
    ? (text) => escapeUrl(text).replace(HARMLESS_RESERVED, decodeURIComponent)
    : escapeUrl;
  if (style.style === 'deepObject') return deepPairs(escapeUrl(name), value, encode);
  const items = itemsOf(value, encode, style.explode);
  if (style.explode && isRecord(value)) return items;
  const values = style.explode ? items : [items.join(delimiterOf(style, encode))];
  return values.map((text) => `${escapeUrl(name)}=${text}`);
}

function delimiterOf({ style }: Style, encode: Escape): string {
  return encode(DELIMITERS[style] ?? '') || ',';
}

function itemsOf(value: unknown, encode: Escape, explode: boolean): string[] {
  if (!isRecord(value)) return (Array.isArray(value) ? value : [value]).map((item) => encode(toText(item)));
  return Object.entries(value).flatMap(([key, item]) => {
    if (!explode) return [encode(key), encode(toText(item))];
    return [item].flat().map((each) => `${encode(key)}=${encode(toText(each))}`);
  });
}

function deepPairs(name: string, value: unknown, encode: Escape): string[] {
  if (typeof value !== 'object' || value === null) return [`${name}=${encode(toText(value))}`];
  return Object.entries(value).flatMap(([key, item]) => deepPairs(`${name}%5B${escapeUrl(key)}%5D`, item, encode));
}
