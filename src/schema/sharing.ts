import { mergeNotes } from './draft.js';
import { nodesBelow, type TypeNode } from './graph.js';
import { mapChildren, type NamedType, type Shape } from './model.js';
import { typeNamer } from './type-names.js';

// Rough costs in characters, to tell when a declaration is shorter than its repetitions.
const DECLARATION_COST = 12;
const SHARED_INPUT_SIZE = 150;
const NAMELESS_SIZE = 50;
const MAX_INLINE_DEPTH = 16;

export interface Roots {
  input: TypeNode;
  output: TypeNode;
}

/** Decides which types get a declaration of their own, names them, and gives each node's shape. */
export function shareTypes(nodes: readonly TypeNode[], roots: readonly Roots[], reserved: Iterable<string>) {
  const uses = countUses(roots);
  const used = nodes.filter((node) => uses.has(node));
  passUsesToElements(used, uses);
  const declared = chooseDeclared(used, uses, roots);
  const taken = [...reserved];
  for (const { form } of used) if (form.kind === 'object') for (const { name } of form.fields) taken.push(name);
  const nameFor = typeNamer(taken);
  const names = new Map<TypeNode, string>();
  const name = (node: TypeNode): string => {
    if (!names.has(node)) names.set(node, nameFor(node));
    return names.get(node) as string;
  };
  // Names that authors gave come first, so that no made-up one takes theirs.
  for (const node of used) if (declared.has(node) && node.origin.given) name(node);

  function shapeOf(node: TypeNode): Shape {
    return declared.has(node) ? { kind: 'ref', name: name(node) } : bodyOf(node, node);
  }

  /** An object that is all of a declaration takes that declaration's name. */
  function bodyOf(node: TypeNode, owner: TypeNode): Shape {
    const { form } = node;
    if (form.kind === 'noted' || form.kind === 'recursive') {
      const inner = declared.has(form.inner)
        ? shapeOf(form.inner)
        : bodyOf(form.inner, declared.has(owner) ? owner : form.inner);
      if (form.kind === 'recursive') return inner;
      const hasNotes = inner.constraints !== undefined;
      return Object.assign({}, inner, hasNotes ? mergeNotes(form.notes, inner) : form.notes);
    }
    const objectName = form.kind === 'object' ? name(owner) : '';
    const shape = mapChildren(form, shapeOf);
    // The digests in users' golden folders depend on the order of these keys.
    return shape.kind === 'object' ? Object.assign(shape, { name: objectName }) : shape;
  }

  const types: NamedType[] = used
    .filter((node) => declared.has(node))
    .map((node) => ({ name: name(node), shape: bodyOf(node, node) }));
  return { types, shapeOf, names };
}

function countUses(roots: readonly Roots[]): Map<TypeNode, number> {
  const uses = new Map<TypeNode, number>();
  const count = (node: TypeNode): void => void uses.set(node, (uses.get(node) ?? 0) + 1);
  for (const { input, output } of roots) {
    count(input);
    count(output);
  }
  for (const node of uses.keys()) for (const child of nodesBelow(node)) count(child);
  return uses;
}

/** `list[Entity]` says more than a name for the list would, so it is the element that gets declared. */
function passUsesToElements(used: readonly TypeNode[], uses: Map<TypeNode, number>): void {
  for (const node of used.toReversed()) {
    const { form } = node;
    const inner =
      form.kind === 'list'
        ? form.item
        : form.kind === 'union' && form.members.length === 2 && form.members[1]?.form.kind === 'null'
          ? form.members[0]
          : undefined;
    if (inner === undefined || (inner.form.kind !== 'object' && inner.form.kind !== 'list')) continue;
    uses.set(inner, (uses.get(inner) as number) + (uses.get(node) as number) - 1);
  }
}

function chooseDeclared(
  used: readonly TypeNode[],
  uses: Map<TypeNode, number>,
  roots: readonly Roots[],
): Set<TypeNode> {
  const asInput = new Map<TypeNode, number>();
  for (const { input } of roots) asInput.set(input, (asInput.get(input) ?? 0) + 1);
  const declared = new Set<TypeNode>();
  const inline = new Map<TypeNode, { size: number; depth: number; hasObject: boolean }>();
  for (const node of used) {
    const count = uses.get(node) as number;
    const nameSize = node.origin.word.length;
    const own = {
      size: ownSize(node),
      depth: 0,
      hasObject: node.form.kind === 'object' && node.form.fields.length > 0,
    };
    for (const child of nodesBelow(node)) {
      const below = inline.get(child) ?? { size: 0, depth: 0, hasObject: false };
      own.size += below.size;
      own.depth = Math.max(own.depth, below.depth + 1);
      own.hasObject ||= below.hasObject;
    }
    const repeats = own.hasObject
      ? count > 1
      : (count - 1) * own.size > (count + 1) * nameSize * 1.5 + DECLARATION_COST;
    // A few parameters read better in each tool's own signature.
    const plainInput = asInput.get(node) === count && own.size < SHARED_INPUT_SIZE && node.form.kind === 'object';
    // A short type that fields of many names share has no name that would suit them all.
    const nameless = node.words !== undefined && !node.origin.given && !own.hasObject && own.size < NAMELESS_SIZE;
    const isDeclared =
      node.form.kind === 'recursive' ||
      own.depth > MAX_INLINE_DEPTH ||
      (repeats &&
        !plainInput &&
        !nameless &&
        node.form.kind !== 'literal' &&
        (own.hasObject || own.size > nameSize + 10));
    if (isDeclared) declared.add(node);
    inline.set(node, isDeclared ? { size: nameSize, depth: 0, hasObject: false } : own);
  }
  return declared;
}

function ownSize({ form }: TypeNode): number {
  switch (form.kind) {
    case 'noted':
      return (
        4 +
        (form.notes.description?.length ?? 0) +
        (form.notes.constraints?.join().length ?? 0) * 1.5 +
        (form.notes.default === undefined ? 0 : 14)
      );
    case 'object':
      return form.fields.reduce((size, field) => size + field.name.length + 8, 4);
    case 'literal':
      return String(form.value).length + 8;
    case 'list':
    case 'map':
      return 8;
    default:
      return 4;
  }
}
