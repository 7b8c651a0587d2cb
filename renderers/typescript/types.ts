import { type CommentStyle, commentOn, encodeJson, type ObjectShape, quote, type Shape } from '../kit/index.js';

const STYLE: CommentStyle = {
  unsaid: ({ kind }) => (kind === 'integer' || kind === 'wideInteger' ? 'integer' : undefined),
};
const PRIMITIVES = {
  unknown: 'unknown',
  never: 'never',
  null: 'null',
  boolean: 'boolean',
  integer: 'number',
  wideInteger: 'number | bigint',
  number: 'number',
  string: 'string',
  image: 'Image',
  bytes: 'Uint8Array',
};

export function note(shape: Shape): string {
  return commentOn(shape, STYLE);
}

/** The compiler takes `@ts-ignore` and its like in a comment as orders. */
export function inert(text: string): string {
  return text.replaceAll('@ts-', '@ ts-');
}

export function trailing(text: string): string {
  return text === '' ? '' : ` // ${inert(text)}`;
}

export function isBareKey(name: string): boolean {
  return /^[A-Za-z_$][\w$]*$/.test(name);
}

export function key(name: string): string {
  return isBareKey(name) ? name : quote(name);
}

/** With an `indent`, fields that have comments get lines of their own. Without, it is one line. */
export function typeOf(shape: Shape, indent?: string): string {
  const inner = (part: Shape): string => typeOf(part, indent);
  const tight = (part: Shape): string =>
    part.kind === 'union' || part.kind === 'wideInteger' ? `(${inner(part)})` : inner(part);
  switch (shape.kind) {
    case 'literal':
      return typeof shape.value === 'string'
        ? quote(shape.value)
        : typeof shape.value === 'bigint'
          ? `${shape.value}n`
          : encodeJson(shape.value);
    case 'union':
      return [...new Set(shape.members.map(inner))].join(indent === undefined ? ' | ' : '|');
    case 'list':
      return `${tight(shape.item)}[]`;
    case 'map':
      if (shape.value.kind === 'unknown') return 'Record<string, unknown>';
      // An alias cannot refer to itself through a Record.
      return `{ [key: string]: ${inner(shape.value)} }`;
    case 'tuple': {
      const items = shape.items.map((item, index) => (index < shape.minItems ? inner(item) : `${tight(item)}?`));
      return `[${[...items, ...(shape.rest ? [`...${tight(shape.rest)}[]`] : [])].join(', ')}]`;
    }
    case 'object':
      return objectType(shape, indent);
    case 'ref':
      return shape.name;
    default:
      return PRIMITIVES[shape.kind];
  }
}

function objectType({ fields, extra }: ObjectShape, indent: string | undefined): string {
  const deeper = indent === undefined ? undefined : `${indent} `;
  const members = fields.map(({ name, required, shape }) => ({
    code: `${key(name)}${required ? '' : '?'}: ${typeOf(shape, deeper)}`,
    comment: indent === undefined ? '' : trailing(note(shape)),
  }));
  if (extra) {
    // An index signature has to admit the fields too.
    const same = fields.every(
      ({ required, shape }) => required && shape.kind === extra.kind && typeOf(shape) === typeOf(extra),
    );
    members.push({
      code: `[key: string]: ${same ? typeOf(extra, deeper) : 'unknown'}`,
      comment:
        same || extra.kind === 'unknown' || indent === undefined
          ? ''
          : trailing(typeOf(extra, deeper).replace(/\s+/g, ' ')),
    });
  }
  if (members.length === 0) return 'Record<string, never>';
  if (members.every(({ code, comment }) => comment === '' && !code.includes('\n')))
    return `{ ${members.map(({ code }) => code).join('; ')} }`;
  const lines = members.map(({ code, comment }) => deeper + commented(code, comment));
  return `{\n${lines.join('\n')}\n${indent}}`;
}

/** A comment stands on the first line, however many lines the code takes. */
export function commented(code: string, comment: string): string {
  const end = comment === '' ? -1 : code.indexOf('\n');
  return end < 0 ? code + comment : code.slice(0, end) + comment + code.slice(end);
}
