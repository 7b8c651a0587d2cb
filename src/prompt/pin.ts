import { quote } from '../../renderers/kit/comments.js';
import { fenced, listing, type Prompt } from './assemble.js';
import { originNotes } from './origins.js';
import { digestOf, type Sdk } from './sdk.js';

/** A conversation's prompt as first rendered, and what the model has been told since. */
export class PinnedPrompt {
  #known: Sdk;
  readonly #laterTypeNames: string[] = [];

  constructor(
    readonly prompt: Prompt,
    private readonly first: Sdk,
    private readonly index: boolean,
  ) {
    this.#known = first;
  }

  /** The message that brings the model up to date with `current`, if anything has changed. */
  catchUp(current: Sdk): string | undefined {
    const known = this.#known;
    if (current === known) return undefined;
    this.#known = current;
    const removed = [...known.byName.keys()].filter((name) => !current.byName.has(name));
    // A new tool can take away the alias by which an old one was declared.
    const respelt = new Set(
      [...known.aliases].filter(([alias, name]) => current.aliases.get(alias) !== name).map(([, name]) => name),
    );
    const changed = current.schemas.filter((schema) => {
      const before = known.byName.get(schema.name);
      return (
        before === undefined || respelt.has(schema.name) || (before !== schema && digestOf(before) !== digestOf(schema))
      );
    });
    if (removed.length + changed.length === 0) return undefined;

    const lines = ['The tools that programs can call have changed. Any that are not named here are as they were.'];
    if (removed.length > 0) lines.push(`Removed: ${removed.map(quote).join(', ')}.`);
    if (changed.length > 0 && this.index) lines.push('New or changed:', listing(changed));
    else if (changed.length > 0) {
      const { text, typeNames } = current.declare(changed, [...this.first.reading.typeNames, ...this.#laterTypeNames]);
      this.#laterTypeNames.push(...typeNames);
      lines.push('New or changed:', fenced(text, current.renderer.language));
    }
    const told = originNotes(known.schemas);
    lines.push(...originNotes(changed).filter((notes) => !told.includes(notes)));
    return lines.join('\n');
  }
}
