import { type Catalog, type DeclarationOptions, loadTemplate, quote } from '../kit/index.js';
import { method } from './methods.js';
import { aliases, isMethodName } from './names.js';
import { TypeWriter } from './types.js';

const fill = loadTemplate(new URL('./declarations.hbs', import.meta.url));

/** Blocks are indented by one space, which tokenizers join to the next word at no cost. */
export function declarations(
  { tools, types, toolNames }: Catalog,
  { toolsOnly, canAttach = true }: DeclarationOptions = {},
): string {
  const writer = new TypeWriter();
  const named = new Map(types.map(({ name, shape }) => [name, shape]));
  for (const type of types) writer.declare(type);

  const aliasOf = new Map([...aliases(toolNames)].map(([alias, name]) => [name, alias]));
  const attribute = (name: string): string | undefined => (isMethodName(name) ? name : aliasOf.get(name));
  const attributes = tools.flatMap((tool) => attribute(tool.name) ?? []);
  const indexed = tools.filter((tool) => attribute(tool.name) === undefined);
  const protocol = writer.standard('Protocol');
  const callables = indexed.map(
    (tool, index) => `class _Tool${index + 1}(${protocol}):\n${method('__call__', tool, named, writer)}`,
  );
  const members = writer.inClass(attributes, () => [
    ...tools.flatMap((tool) => {
      const name = attribute(tool.name);
      return name === undefined ? [] : method(name, tool, named, writer);
    }),
    ...indexed.map(({ name }, index) => {
      const decorator = indexed.length > 1 ? ` @${writer.standard('overload')}\n` : '';
      return `${decorator} def __getitem__(self, name: ${writer.standard('Literal')}[${quote(name)}]) -> _Tool${index + 1}: ...`;
    }),
  ]);
  const hasImage = !toolsOnly || writer.usesImage;
  if (hasImage) writer.standard('Any');
  return fill({
    hasImage,
    toolsOnly,
    canAttach,
    modules: [...writer.modules].sort().join(', '),
    typingNames: [...writer.typingNames].sort().join(', '),
    hidesImage: writer.hidesImage,
    declarations: [...writer.declarations, ...callables],
    members,
  });
}
