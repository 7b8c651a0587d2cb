import { encodeJson } from '../core/json/codec.js';
import { compareText } from '../core/text.js';
import { components } from './components.js';
import { type Definition, type Draft, mergeNotes, UNKNOWN } from './draft.js';
import { childrenOf, type Form, isLeaf, type Leaf, mapChildren, type Notes } from './model.js';
import type { Warn } from './read.js';

/** Where a type was first met, from the inside out. Its name is made from this. */
export interface Origin {
  word: string;
  /** Whether the schema's author gave the word as a type's name. */
  given?: boolean;
  outer?: Origin;
}

/** A type that exists once, however many schemas hold it. Its children have lower ids, cycles aside. */
export interface TypeNode {
  id: number;
  form: Form<TypeNode> | { kind: 'noted'; inner: TypeNode; notes: Notes } | { kind: 'recursive'; inner: TypeNode };
  origin: Origin;
  /** Every word that it was met under, if there were several. */
  words?: Set<string>;
}

export function nodesBelow({ form }: TypeNode): readonly TypeNode[] {
  return form.kind === 'noted' || form.kind === 'recursive' ? [form.inner] : childrenOf(form);
}

/** All the types of a catalog, with equal ones made the same. */
export class TypeGraph {
  readonly nodes: TypeNode[] = [];
  readonly #byKey = new Map<string, TypeNode>();
  readonly #cycles = new Map<string, TypeNode[]>();
  readonly #defined = new Map<Definition, TypeNode>();

  /** Takes in what a draft refers to. This comes before the draft itself is added. */
  addDefinitions(draft: Draft, origin: Origin, warn: Warn): void {
    const edges = (definition: Definition): Definition[] => referencesIn(definition.read() ?? UNKNOWN);
    for (const group of components(referencesIn(draft), edges)) {
      const [only] = group as [Definition];
      if (group.length > 1 || edges(only).includes(only)) this.#addCycle(group, origin, warn);
      else this.#defined.set(only, this.#internDefinition(only, origin, new Map()));
    }
  }

  add(draft: Draft, origin: Origin): TypeNode {
    return this.#intern(draft, origin, new Map());
  }

  #addCycle(group: Definition[], origin: Origin, warn: Warn): void {
    group.sort((a, b) => compareText(a.pointer, b.pointer));
    const bodies = (): TypeNode[] => {
      const seen = new Map<Draft, TypeNode>();
      return group.map((member) => this.#internDefinition(member, origin, seen));
    };
    // With its members numbered, a cycle's bodies tell whether an equal cycle is known.
    for (const [index, member] of group.entries())
      this.#defined.set(member, this.#node(`#${index}`, { kind: 'unknown' }, origin));
    const key = bodies()
      .map((body) => body.id)
      .join();
    const known = this.#cycles.get(key);
    const unknown = this.#intern(UNKNOWN, origin, new Map());
    const nodes =
      known ??
      group.map((member, index) =>
        this.#node(`#${this.#cycles.size}.${index}`, { kind: 'recursive', inner: unknown }, originOf(member, origin)),
      );
    for (const [index, member] of group.entries()) this.#defined.set(member, nodes[index] as TypeNode);
    const endless = definedAsThemselves(group);
    for (const member of endless) warn(member.pointer, 'it is defined as itself');
    if (known) return;
    this.#cycles.set(key, nodes);
    for (const [index, inner] of bodies().entries()) {
      if (!endless.has(group[index] as Definition)) (nodes[index] as TypeNode).form = { kind: 'recursive', inner };
    }
  }

  #internDefinition(definition: Definition, origin: Origin, seen: Map<Draft, TypeNode>): TypeNode {
    return this.#intern(definition.read() ?? UNKNOWN, originOf(definition, origin), seen);
  }

  #intern(draft: Draft, outer: Origin, seen: Map<Draft, TypeNode>): TypeNode {
    // A bare leaf is never declared, so where it was met does not matter.
    if (draft.notes === undefined && isLeaf(draft.form)) return this.#leaf(draft.form, outer);
    const met = seen.get(draft);
    if (met) return met;
    const origin = draft.title && !outer.given ? { word: draft.title, given: true, outer } : outer;
    const bare = this.#internBare(draft, origin, seen);
    const node = draft.notes ? this.#note(bare, draft.notes, origin) : bare;
    seen.set(draft, node);
    return node;
  }

  #leaf(form: Leaf, origin: Origin): TypeNode {
    const key = form.kind === 'literal' ? `literal ${typeof form.value} ${form.value}` : form.kind;
    return this.#byKey.get(key) ?? this.#node(key, form, origin);
  }

  #internBare(draft: Draft, origin: Origin, seen: Map<Draft, TypeNode>): TypeNode {
    if (draft.form.kind === 'ref') return this.#defined.get(draft.form.target) as TypeNode;
    if (isLeaf(draft.form)) return this.#leaf(draft.form, origin);
    const form = mapChildren(draft.form, (part, field) =>
      this.#intern(part, field === undefined ? inside(draft, origin) : { word: field, outer: origin }, seen),
    );
    if (form.kind !== 'union') return this.#node(keyOf(form), form, origin);
    const members = [...new Set(form.members)];
    return members.length === 1
      ? (members[0] as TypeNode)
      : this.#node(keyOf({ kind: 'union', members }), { kind: 'union', members }, origin);
  }

  #note(node: TypeNode, notes: Notes, origin: Origin): TypeNode {
    const { form } = node;
    if (form.kind === 'noted' && form.notes.description === notes.description) {
      return this.#note(form.inner, mergeNotes(notes, form.notes) as Notes, origin);
    }
    const value = notes.default === undefined ? '' : encodeJson(notes.default);
    const constraints = notes.constraints?.length ? JSON.stringify(notes.constraints) : '[]';
    const key = `${node.id} ${constraints}${value} ${notes.description ?? ''}`;
    return this.#node(key, { kind: 'noted', inner: node, notes }, origin);
  }

  #node(key: string, form: TypeNode['form'], origin: Origin): TypeNode {
    let node = this.#byKey.get(key);
    if (node === undefined) {
      node = { id: this.nodes.length, form, origin };
      this.nodes.push(node);
      this.#byKey.set(key, node);
      return node;
    }
    if (origin.word !== node.origin.word) node.words = (node.words ?? new Set([node.origin.word])).add(origin.word);
    if (origin.given ? !node.origin.given : origin.outer && !node.origin.outer) node.origin = origin;
    return node;
  }
}

function originOf({ name, pointer }: Definition, outer: Origin): Origin {
  if (name !== undefined) return { word: name, given: true, outer };
  const field = /\/properties\/([^/]+)$/.exec(pointer)?.[1];
  return pointer === '#' ? outer : { word: field ?? 'node', outer };
}

/** An element is named for its container: each of `labels` is a `Label`. */
function inside({ form }: Draft, origin: Origin): Origin {
  if (form.kind === 'union') return origin.given ? { word: origin.word, given: false, outer: origin.outer } : origin;
  const singular = origin.word
    .replace(/(?<!ser|cook|mov|spec)ies$/, 'y')
    .replace(/(?<=x|(?<![^aeo]a)ch|sh|ss|alias|status|bus)es$|(?<![sui]|serie|specie|alia)s$/i, '');
  return { word: singular === origin.word ? `${singular.slice(0, 40)} item` : singular, outer: origin.outer };
}

function keyOf(form: Form<TypeNode>): string {
  let ids = '';
  for (const { id } of childrenOf(form)) ids += `${id},`;
  if (form.kind === 'tuple') return `tuple ${ids} ${form.items.length} ${form.minItems}`;
  if (form.kind !== 'object') return `${form.kind} ${ids}`;
  for (const { name, required } of form.fields) ids += ` ${name.length}${required ? '!' : '?'}${name}`;
  return `object ${ids}`;
}

function referencesIn(root: Draft, through: (draft: Draft) => boolean = () => true): Definition[] {
  const found: Definition[] = [];
  const drafts = new Set([root]);
  for (const draft of drafts) {
    if (draft.form.kind === 'ref') found.push(draft.form.target);
    else if (through(draft)) for (const child of childrenOf(draft.form)) drafts.add(child);
  }
  return found;
}

/** The definitions that reach themselves without passing through a list or an object. */
function definedAsThemselves(group: Definition[]): Set<Definition> {
  const members = new Set(group);
  const edges = (definition: Definition): Definition[] =>
    referencesIn(definition.read() ?? UNKNOWN, ({ form }) => form.kind === 'union').filter((other) =>
      members.has(other),
    );
  return new Set(
    components(group, edges).flatMap((loop) =>
      loop.filter((member) => loop.length > 1 || edges(member).includes(member)),
    ),
  );
}
