import type { Origin } from './graph.js';

/** Names that a language's declarations, or a program written against them, mean otherwise. */
const TAKEN = `Any Array Boolean Date Error Exception False Function Image Literal Map Never NoReturn None
  NotRequired Number Object Promise Protocol Record Required Sdk Set String Symbol ToolCallError Tools
  True TypeAlias TypedDict Unpack`.split(/\s+/);
const MAX_CHARS = 40;

/** Hands out unique type names: the nearest word if it is free, then with its holder's, then numbered. */
export function typeNamer(reserved: Iterable<string>): (origin: Origin) => string {
  const used = new Set([...TAKEN, ...reserved]);
  const counts = new Map<string, number>();
  return (origin) => {
    const own = pascalCase(origin.word);
    let name = own;
    if (used.has(name) && origin.outer && !origin.given) name = pascalCase(`${origin.outer.word} ${origin.word}`);
    while (used.has(name)) {
      counts.set(own, (counts.get(own) ?? 1) + 1);
      name = `${own}${counts.get(own)}`;
    }
    used.add(name);
    return name;
  };
}

export function pascalCase(text: string): string {
  const words = text.split(/[^A-Za-z0-9]+/).map((word) => word.charAt(0).toUpperCase() + word.slice(1));
  while (words.length > 1 && words.join('').length > MAX_CHARS) words.shift();
  const name = words.join('').slice(0, MAX_CHARS);
  return /^[A-Z]/.test(name) ? name : `Type${name}`;
}
