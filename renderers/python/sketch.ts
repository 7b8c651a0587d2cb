import { type Catalog, isIdentifier, quote, type Shape, type ToolModel } from '../kit/index.js';
import { takesKeywords } from './methods.js';
import { isMethodName } from './names.js';
import { literal } from './text.js';
import { PRIMITIVES } from './types.js';

const MAX_DEPTH = 3;

/** A type on one line, with objects written out, for a message that has to stand alone. */
export function sketch(shape: Shape, types: Catalog['types'] = [], depth = 0): string {
  const inner = (part: Shape): string => sketch(part, types, depth);
  switch (shape.kind) {
    case 'null':
      return 'None';
    case 'image':
      return 'Image';
    case 'literal':
      return literal(shape.value);
    case 'union':
      return shape.members.map(inner).join(' | ');
    case 'list':
      return `list[${inner(shape.item)}]`;
    case 'map':
      return `dict[str, ${inner(shape.value)}]`;
    case 'tuple':
      return `tuple[${shape.items.map(inner).join(', ')}]`;
    case 'object':
      return `{${shape.fields.map(({ name, required, shape: type }) => `${isIdentifier(name) ? name : quote(name)}${required ? '' : '?'}: ${inner(type)}`).join(', ')}}`;
    case 'ref': {
      const target = depth < MAX_DEPTH && types.find(({ name }) => name === shape.name);
      return target ? sketch(target.shape, types, depth + 1) : shape.name;
    }
    default:
      return PRIMITIVES[shape.kind];
  }
}

export function signature({ name, input }: ToolModel, { types }: Catalog): string {
  const callee = isMethodName(name) ? `tools.${name}` : `tools[${quote(name)}]`;
  if (!takesKeywords(input)) return `await ${callee}(${sketch(input, types)})`;
  const keywords = input.fields.map(
    (field) => `${field.name}: ${sketch(field.shape, types)}${field.required ? '' : ' = ...'}`,
  );
  return `await ${callee}(${keywords.length === 0 ? '' : `*, ${keywords.join(', ')}`})`;
}
