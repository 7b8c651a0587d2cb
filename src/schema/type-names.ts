import type { TypeNode } from './graph.js';

/** Names that a language's declarations, or a program written against them, mean otherwise. */
const TAKEN = `Any Array Boolean Date Error Exception False Function Image Literal Map Never NoReturn None
  NotRequired Number Object Promise Protocol Record Required Sdk Set String Symbol ToolCallError Tools
  True TypeAlias TypedDict Uint8Array Unpack`.split(/\s+/);
const MAX_CHARS = 36;

/** Hands out unique type names: the first of a type's candidates that is free, or else a numbered one. */
export function typeNamer(reserved: Iterable<string>): (node: TypeNode) => string {
  const used = new Set([...TAKEN, ...reserved]);
  const counts = new Map<string, number>();
  return (node) => {
    const words = candidates(node);
    const base = pascalCase(words[0] as string);
    let name = base;
    if (used.has(base)) name = words.map(pascalCase).find((candidate) => !used.has(candidate)) ?? base;
    while (used.has(name)) {
      counts.set(base, (counts.get(base) ?? 1) + 1);
      name = `${base}${counts.get(base)}`;
    }
    used.add(name);
    return name;
  };
}

function candidates(node: TypeNode): string[] {
  const { word, given, outer } = node.origin;
  const form = bareForm(node);
  if (form.kind !== 'object') return [word];
  const tag = form.fields
    .map(({ shape }) => bareForm(shape))
    .find((field) => field.kind === 'literal' && typeof field.value === 'string');
  const role = word.split(' ').at(-1);
  const tagged =
    tag?.kind === 'literal' ? [`${String(tag.value).split('.').at(-1)} ${role}`.replace(/\b(\w+) \1$/i, '$1')] : [];
  if (given) return [word, ...tagged];
  if (!node.hasManyOrigins)
    return [...(outer ? tagged : []), word, ...(outer ? [`${outer.word.replace(/ args$/, '')} ${word}`] : tagged)];
  // Named for one of its uses, it would mislead at all the others.
  const fields = form.fields
    .slice(0, 2)
    .map((field) => field.name)
    .join(' ');
  return outer ? [...tagged, word, fields] : [...tagged, fields === role ? `plain ${role}` : `${fields} ${role}`];
}

function bareForm({ form }: TypeNode): TypeNode['form'] {
  return form.kind === 'noted' ? bareForm(form.inner) : form;
}

export function pascalCase(text: string): string {
  const words = text.split(/[^A-Za-z0-9]+/).map((word) => word.charAt(0).toUpperCase() + word.slice(1));
  while (words.length > 1 && words.join('').length > MAX_CHARS) words.shift();
  const name = words.join('').slice(0, MAX_CHARS);
  return /^[A-Z]/.test(name) ? name : `Type${name}`;
}
