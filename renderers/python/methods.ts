import type { Field, NamedType, ObjectShape, Shape, ToolModel } from '../kit/index.js';
import { isPlainName } from './names.js';
import { docstring, literal, note, trailing } from './text.js';
import type { TypeWriter } from './types.js';

export interface Parameter {
  code: string;
  comment: string;
}

export type NamedShapes = ReadonlyMap<string, NamedType['shape']>;

export function takesKeywords(shape: Shape | undefined): shape is ObjectShape {
  return shape?.kind === 'object' && shape.fields.every((field) => isPlainName(field.name));
}

/** A tool's parameters after `self`: keywords where its fields allow them, else one dict. */
export function parameters(input: Shape, named: NamedShapes, writer: TypeWriter): Parameter[] {
  const plain = (code: string): Parameter => ({ code, comment: '' });
  if (takesKeywords(input)) {
    const keywords = input.fields.map((field) => keyword(field, writer));
    const rest = input.extra ? [plain(`**${freeName('extra', input)}: ${writer.annotation(input.extra)}`)] : [];
    return keywords.length === 0 ? rest : [plain('*'), ...keywords, ...rest];
  }
  if (input.kind === 'map') return [plain(`**args: ${writer.annotation(input.value)}`)];
  const target = input.kind === 'ref' ? named.get(input.name) : input;
  const type = writer.annotation(input);
  if (takesKeywords(target) && !target.fields.some(({ name }) => name === 'self' || name === 'args')) {
    return [plain(`**args: ${writer.standard('Unpack')}[${type}]`)];
  }
  const optional =
    target?.kind === 'map' || (target?.kind === 'object' && target.fields.every((field) => !field.required));
  return [plain(`args: ${type}${optional ? ' = ...' : ''}`), plain('/')];
}

export function method(name: string, tool: ToolModel, named: NamedShapes, writer: TypeWriter): string {
  const { output, description } = tool;
  const input = spelledOut(tool.input, named);
  const self = takesKeywords(input) ? freeName('self', input) : 'self';
  let text = ` async def ${name}(${self}`;
  let comment = '';
  // A parameter with a comment has a line to itself, so it is plain what each comment is about.
  for (const parameter of parameters(input, named, writer)) {
    text += `,${comment || parameter.comment ? `${trailing(comment).trimStart()}\n ` : ' '}${parameter.code}`;
    comment = parameter.comment;
  }
  const [given, returned] = [note(input), note(output)];
  const about = [description, given === description ? '' : given, returned && `Returns: ${returned}`].join('\n');
  const doc = docstring(about);
  // To a type checker, a docstring alone is a body that returns None.
  const body = doc === '' ? ' ...' : ` ${doc}${output.kind === 'unknown' ? '' : '; ...'}`;
  return `${text}${comment && `${trailing(comment)}\n`}) -> ${writer.annotation(output)}:${body}`;
}

/** A few plain fields read better as keywords than as the name of a shared type. */
function spelledOut(input: Shape, named: NamedShapes): Shape {
  const target = input.kind === 'ref' && note(input) === '' ? named.get(input.name) : undefined;
  const short =
    takesKeywords(target) && target.fields.length <= 2 && target.fields.every(({ shape }) => note(shape) === '');
  return short ? target : input;
}

function keyword({ name, required, shape }: Field, writer: TypeWriter): Parameter {
  const shown = !required && shape.default !== undefined && holds(shape, shape.default);
  const value = required ? '' : shown ? `=${literal(shape.default)}` : '=...';
  return {
    code: `${name}: ${writer.annotation(shape)}${value}`,
    comment: note(shown ? Object.assign({}, shape, { default: undefined }) : shape),
  };
}

/** Schemas do give defaults that their own type refuses. Those go in the comment. */
function holds(shape: Shape, value: unknown): boolean {
  switch (shape.kind) {
    case 'union':
      return shape.members.some((member) => holds(member, value));
    case 'literal':
      return shape.value === value;
    case 'null':
      return value === null;
    case 'integer':
    case 'wideInteger':
      return Number.isSafeInteger(value);
    case 'list':
      return Array.isArray(value) && value.every((item) => holds(shape.item, item));
    default:
      return shape.kind === 'unknown' || (shape.kind !== 'object' && shape.kind === typeof value);
  }
}

function freeName(wanted: string, { fields }: ObjectShape): string {
  let name = wanted;
  while (fields.some((field) => field.name === name)) name = name.startsWith('_') ? `${name}_` : `_${name}`;
  return name;
}
