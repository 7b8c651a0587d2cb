import { quote } from '../../renderers/kit/comments.js';
import type { ToolSchema } from '../schema/catalog.js';
import { type Prompt, usesIndex } from './assemble.js';
import { fenced, listing } from './listing.js';
import type { PromptOptions } from './options.js';
import { originNotes, resourceNotes } from './origins.js';
import { digestOf, type Sdk } from './sdk.js';

/** A conversation's prompt as first rendered, and what the model has been told since. */
export class PinnedPrompt {
  #known: Sdk;
  #knownEnvironment: string | undefined;
  readonly #laterTypeNames: string[] = [];

  constructor(
    readonly prompt: Prompt,
    private readonly first: Sdk,
    private readonly options: PromptOptions,
  ) {
    this.#known = first;
    this.#knownEnvironment = prompt.sections.find(({ name }) => name === 'tools:environment')?.text;
  }

  /** The message that replaces the section on the environment, if that is no longer true. */
  catchUpEnvironment(section: string | undefined): string | undefined {
    if (section === this.#knownEnvironment) return undefined;
    this.#knownEnvironment = section;
    return `What programs may do has changed. This replaces the earlier section.\n\n${section}`;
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
    const knownResources = resourceNotes(known);
    const resources = resourceNotes(current).filter((notes) => !knownResources.includes(notes));
    if (removed.length + changed.length === 0) return resources.join('\n') || undefined;

    const lines = ['The tools that programs can call have changed. Any that are not named here are as they were.'];
    if (removed.length > 0) lines.push(`Removed: ${removed.map(quote).join(', ')}.`);
    if (changed.length > 0) lines.push('New or changed:', this.#show(changed, current));
    const told = originNotes(known.schemas);
    lines.push(...originNotes(changed).filter((notes) => !told.includes(notes)), ...resources);
    return lines.join('\n');
  }

  #show(changed: readonly ToolSchema[], current: Sdk): string {
    const { first, options } = this;
    if (usesIndex(first, options)) return listing(changed, options).text;
    const { text, typeNames } = current.declare(changed, [...first.reading.typeNames, ...this.#laterTypeNames]);
    if (options.sdk === 'auto' && text.length > options.maxSdkChars) {
      return `${listing(changed, options).text}\nGet their declarations from \`sdk.describe(["name"])\` or \`sdk.search("keywords")\`.`;
    }
    this.#laterTypeNames.push(...typeNames);
    return fenced(text, current.renderer.language);
  }
}
