import {
  type CommentStyle,
  commentOn,
  encodeJson,
  type JsonValue,
  quote,
  type Shape,
  textLines,
} from '../kit/index.js';

export function literal(value: JsonValue | undefined): string {
  if (value === null || value === undefined) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'string') return quote(value);
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  if (typeof value !== 'object') return encodeJson(value);
  return `{${Object.entries(value)
    .map(([key, item]) => `${quote(key)}: ${literal(item)}`)
    .join(', ')}}`;
}

/** `Literal` holds no floats. */
export function isFloatLiteral(shape: Shape): boolean {
  return shape.kind === 'literal' && typeof shape.value === 'number' && !Number.isSafeInteger(shape.value);
}

const STYLE: CommentStyle = {
  literal,
  unsaid: (shape) => (shape.kind === 'literal' && isFloatLiteral(shape) ? 'allowed' : undefined),
};

export function note(shape: Shape): string {
  return commentOn(shape, STYLE);
}

/** Ends a line of code with a comment that no type checker or interpreter takes as an order. */
export function trailing(text: string): string {
  if (text === '') return '';
  return ` # ${text.includes(':') ? text.replace(/((?:^|#)\s*(?:type|pyright|mypy)):/g, '$1 :') : text}`;
}

/** Later lines are not indented, which would cost a token each. */
export function docstring(description: string): string {
  const text = textLines(description).join('\n');
  if (text === '') return '';
  if (!text.includes('"""') && !/["\\]$/.test(text)) return `${text.includes('\\') ? 'r' : ''}"""${text}"""`;
  return `"""${text.replaceAll('\\', '\\\\').replace(/"(?=""|"?$)/g, '\\"')}"""`;
}
