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
  const role = word.split(' ').at(-1);
  const tag =
    form.kind === 'object' &&
    form.fields
      .map(({ shape }) => bareForm(shape))
      .find((field) => field.kind === 'literal' && typeof field.value === 'string');
  const tagWord = tag && tag.kind === 'literal' ? [String(tag.value).split('.').at(-1) as string] : [];
  const tagged = (noun = ''): string[] => tagWord.map((each) => `${each} ${noun}`.replace(/\b(\w+) \1$/i, '$1'));
  if (given) return [word, ...tagged(role)];
  // A field's name says what a type is. That some tool takes or returns it adds nothing.
  const uses = [...(node.words ?? [])].filter((use) => !(outer && / (args|result)$/.test(use)));
  if (uses.length > 1) {
    // Named for one of its uses, it would mislead at all the others.
    const common = commonWords(uses);
    const noun = common.split(' ').at(-1) as string;
    const isRole = /^(args|result|item)$/.test(noun);
    const both = uses.length === 2 && !isRole && outer ? [uses.sort().join(' or ')] : [];
    const content = `${contentOf(node)} ${noun}`.replace(/^(\w+) \1$/i, 'plain $1');
    return [...tagged(noun), ...(isRole || common.length < 4 ? [] : [common]), ...both, content];
  }
  if (form.kind !== 'object') return [word];
  return outer ? [...tagged(role), word, `${outer.word.replace(/ args$/, '')} ${word}`] : [word, ...tagged(role)];
}

/** The words that all of a type's uses have: `issue key` of `inward_issue_key` and `issueKey`. */
function commonWords(uses: readonly string[]): string {
  const [first = [], ...others] = uses.map((use) =>
    use.split(/[^A-Za-z0-9]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase()),
  );
  // The last word says what a thing is. Without it, `user` would name both `user_id` and `user_name`.
  if (!others.every((words) => words.at(-1) === first.at(-1))) return '';
  return first.filter((word) => others.every((words) => words.includes(word))).join(' ');
}

/** Words for a type that come from the type alone. */
function contentOf({ form }: TypeNode): string {
  switch (form.kind) {
    case 'noted':
      return (
        form.notes.description
          ?.split(/[,.(:\n]/, 1)[0]
          ?.match(/\b(?!(?:the|an?|of|to|for|or|is)\b)[a-z]+/gi)
          ?.slice(0, 3)
          .join(' ') ?? `checked ${contentOf(form.inner)}`
      );
    case 'object':
      return form.fields
        .slice(0, 2)
        .map(({ name }) => name)
        .join(' ');
    case 'union':
      return form.members.every(({ form }) => form.kind === 'literal') ? 'choice' : 'variant';
    case 'list':
      return `${contentOf(form.item)} list`;
    default:
      return form.kind === 'recursive' ? 'node' : form.kind;
  }
}

function bareForm({ form }: TypeNode): TypeNode['form'] {
  return form.kind === 'noted' ? bareForm(form.inner) : form;
}

function pascalCase(text: string): string {
  const words = text.split(/[^A-Za-z0-9]+/).map((word) => word.charAt(0).toUpperCase() + word.slice(1));
  while (words.length > 1 && words.join('').length > MAX_CHARS) words.shift();
  const name = words.join('').slice(0, MAX_CHARS);
  return /^[A-Z]/.test(name) ? name : `Type${name}`;
}
