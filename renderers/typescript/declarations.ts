import {
  type Catalog,
  type DeclarationOptions,
  loadTemplate,
  quote,
  type Shape,
  type ToolModel,
  textLines,
} from '../kit/index.js';
import { commented, inert, isBareKey, key, note, trailing, typeOf } from './types.js';

const fill = loadTemplate(new URL('./declarations.hbs', import.meta.url));

export function declarations(
  { tools, types }: Catalog,
  { toolsOnly, canAttach = true }: DeclarationOptions = {},
): string {
  const named = new Map(types.map(({ name, shape }) => [name, shape]));
  const aliases = types.map(({ name, shape }) =>
    commented(`type ${name} = ${typeOf(shape, '')}`, trailing(note(shape))),
  );
  const members = tools.map((tool) => member(tool, named));
  const hasImage = !toolsOnly || [...aliases, ...members].some((text) => /\bImage\b/.test(text));
  return fill({ hasImage, toolsOnly, canAttach, aliases, members });
}

function member({ name, description, input, output }: ToolModel, named: ReadonlyMap<string, Shape>): string {
  const [given, returned] = [note(input), note(output)];
  const about = textLines(
    [description, given === description ? '' : given, returned && `Returns: ${returned}`].join('\n'),
  );
  const text = inert(about.join('\n'));
  const comment = about.length > 1 ? `/* ${text.replaceAll('*/', '*\\/')} */\n` : text && `// ${text}\n`;
  // A program can read a result that has no declared type, without casts.
  const result = output.kind === 'unknown' ? 'any' : typeOf(output, '');
  return `${comment}${name === 'new' ? quote(name) : key(name)}(${parameter(input, named, '')}): Promise<${result}>`;
}

function parameter(input: Shape, named: ReadonlyMap<string, Shape>, indent?: string): string {
  const target = input.kind === 'ref' ? named.get(input.name) : input;
  const optional =
    target?.kind === 'map' || (target?.kind === 'object' && target.fields.every((field) => !field.required));
  return `args${optional ? '?' : ''}: ${typeOf(input, indent)}`;
}

export function signature({ name, input }: ToolModel, { types }: Catalog): string {
  const named = new Map(types.map((type) => [type.name, type.shape]));
  const call = `await tools${isBareKey(name) ? `.${name}` : `[${quote(name)}]`}(${parameter(input, named)})`;
  return [call, ...types.map((type) => `type ${type.name} = ${typeOf(type.shape)}`)].join('; ');
}
