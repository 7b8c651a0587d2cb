import { encodeJson } from '../../src/core/json/codec.js';
import type { JsonValue } from '../../src/core/json/value.js';
import { childrenOf, isLeaf, type Shape } from '../../src/schema/model.js';

const LINE_BREAK = /\r\n|[\n\r\v\f\u0085\u2028\u2029]/;
// Control characters, halves of surrogate pairs, and marks that reorder or hide text.
const INVISIBLE = /[^\P{Cc}\t]|\p{Cs}|[\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/gu;

function escapeInvisible(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  return text.replace(INVISIBLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A string literal that Python and JavaScript both read back as `text`. */
export function quote(text: string): string {
  return escapeInvisible(JSON.stringify(text));
}

/** A description's lines, without blank ones or anything invisible. Each level of indentation becomes one space. */
export function textLines(text: string): string[] {
  const [first = '', ...rest] = text.split(LINE_BREAK).filter((line) => line.trim() !== '');
  if (rest.length === 0) return first === '' ? [] : [escapeInvisible(first.trim())];
  const widths: number[] = [];
  const indented = rest.map((line) => {
    const width = line.search(/\S/);
    while (widths.length > 0 && (widths.at(-1) as number) >= width) widths.pop();
    return ' '.repeat(widths.push(width) - 1) + line.trim();
  });
  return [first.trim(), ...indented].map(escapeInvisible);
}

export interface CommentStyle {
  /** Writes a default value in the language. Without it, defaults are JSON. */
  literal?(value: JsonValue): string;
  /** What the language's type for this shape leaves unsaid, such as `integer`. */
  unsaid?(shape: Shape): string | undefined;
}

/**
 * One line with all that the schema says about a shape and its elements, beyond their types.
 * It stops at fields and named types, which have comments of their own.
 */
export function commentOn(shape: Shape, style: CommentStyle = {}): string {
  const own = ownComment(shape, style);
  if (isLeaf(shape)) return own;
  const parts = own === '' ? [] : [own];
  const elements = shape.kind === 'object' ? (shape.extra ? [shape.extra] : []) : childrenOf(shape);
  for (const [index, element] of elements.entries()) {
    const comment = commentOn(element, style);
    if (comment !== '') parts.push(label(shape, element, index) + comment);
  }
  return parts.length < 2 ? (parts[0] ?? '') : [...new Set(parts)].join('; ');
}

function ownComment(shape: Shape, style: CommentStyle): string {
  const { description = '', constraints } = shape;
  const unsaid = style.unsaid?.(shape);
  const facts = unsaid === undefined ? [] : [unsaid];
  if (constraints?.length) facts.push(...constraints);
  const fallback =
    shape.default === undefined || statesDefault(shape) ? '' : (style.literal ?? encodeJson)(shape.default);
  if (fallback !== '') facts.push(`default ${fallback}`);
  const isPlain = description === '' || !/[^ -~]| {2}/.test(description);
  const text = isPlain ? description : escapeInvisible(description.replace(/[\s\u0085]{2,}|[^\S ]|\u0085/g, ' '));
  if (facts.length === 0) return text;
  const listed = escapeInvisible(facts.join(', '));
  return text ? `${text} (${listed})` : listed;
}

/** Whether the description ends a phrase such as "defaults to 10" with this very default. */
function statesDefault({ description = '', default: value }: Shape): boolean {
  const stated = /\bdefaults?(?: value)?(?: is| to|:)? +(["'`]?)([\w.-]*\w)\1(?:[),]|\.?$|\. )/i.exec(description)?.[2];
  return typeof value !== 'object' && stated === String(value);
}

function label(holder: Shape, element: Shape, index: number): string {
  if (holder.kind === 'tuple') return index < holder.items.length ? `[${index}]: ` : 'the rest: ';
  if (holder.kind !== 'union') return holder.kind === 'object' ? 'other keys: ' : 'each: ';
  if (element.kind === 'literal') return `${escapeInvisible(encodeJson(element.value))}: `;
  const alone = holder.members.filter((member) => member.kind !== 'null').length === 1;
  if (alone || element.kind === 'union' || element.description === undefined) return '';
  return `${element.kind === 'object' || element.kind === 'ref' ? element.name : element.kind}: `;
}
