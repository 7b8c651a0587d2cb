import { isRecord } from '../../core/json/value.js';
import type { Keywords } from '../../schema/keywords.js';
import type { ApiDocument } from './document.js';

/** How a body is written, from the one that suits a program best. */
const KINDS = ['json', 'multipart', 'form', 'text', 'bytes'] as const;
type MediaKind = (typeof KINDS)[number];

export interface Media {
  type: string;
  kind: MediaKind;
  schema: unknown;
  /** How the fields of a form are written, by name. */
  encoding: Keywords;
}

export function kindOf(mediaType: string): MediaKind {
  const type = mediaType.replace(/;.*/s, '').trim().toLowerCase();
  if (/[/+]json$/.test(type)) return 'json';
  if (type === 'multipart/form-data') return 'multipart';
  if (type === 'application/x-www-form-urlencoded') return 'form';
  return /^text\/|^application\/(.*\+|x-)?(xml|yaml|ndjson|jsonl|javascript|graphql|sql)$/.test(type)
    ? 'text'
    : 'bytes';
}

export function isBinary(schema: unknown): boolean {
  if (!isRecord(schema)) return false;
  const isRaw = schema.contentMediaType !== undefined && schema.contentEncoding === undefined;
  return schema.type === 'file' || schema.format === 'binary' || isRaw;
}

/** The best of a `content` object's media types. */
export function chooseMedia(document: ApiDocument, content: unknown): Media | undefined {
  const all = Object.entries(isRecord(content) ? content : {}).map(([type, entry]): Media => {
    const { schema, encoding } = isRecord(entry) ? entry : ({} as Keywords);
    const isFile = isBinary(document.follow(schema));
    // Spring's generator writes */* for JSON.
    const isJson = /^(\*|application)\/\*/.test(type) && schema !== undefined && !isFile;
    const kind = isJson ? 'json' : kindOf(type);
    const media = { type: isJson ? 'application/json' : type, kind, schema, encoding: Object(encoding) };
    return isFile && kind === 'json' ? { ...media, kind: 'bytes' } : media;
  });
  const rank = ({ kind, type }: Media): number => KINDS.indexOf(kind) * 2 + Number(type !== 'application/json');
  return all.sort((a, b) => rank(a) - rank(b) || (a.type < b.type ? -1 : 1))[0];
}

/** Swagger 2 lists media types apart from their one schema. */
export function swaggerContent(types: unknown, schema: unknown, otherwise = '*/*'): Keywords {
  const listed = Array.isArray(types) && types.length > 0 ? types : [otherwise];
  return Object.fromEntries(listed.map((type) => [type, { schema }]));
}
