import { type Draft, mergeNotes, NEVER, objectOf, UNKNOWN, unionOf, withNotes } from './draft.js';
import type { Form } from './model.js';

/** An intersection that is recursive, or too large to write out. */
export class TooComplex extends Error {}

const MAX_DEPTH = 40;
const MAX_UNION = 256;
const NUMBERS = ['number', 'wideInteger', 'integer'];

/** The type of values that are both `a` and `b`. `budget` bounds the work for a whole schema. */
export function intersect(a: Draft, b: Draft, budget: { steps: number }, depth = 0): Draft {
  if (a.form.kind === 'unknown') return withNotes(b, a.notes);
  if (b.form.kind === 'unknown' || a.form === b.form) return withNotes(a, b.notes);
  if (a.form.kind === 'ref' && b.form.kind === 'ref' && a.form.target === b.form.target) return withNotes(a, b.notes);
  if (--budget.steps < 0 || depth > MAX_DEPTH) throw new TooComplex();
  const both = (x: Draft, y: Draft): Draft => intersect(x, y, budget, depth + 1);
  if (a.form.kind === 'ref') return both(follow(a, a.form.target.read()), b);
  if (b.form.kind === 'ref') return both(a, follow(b, b.form.target.read()));
  const merged = intersectForms(a.form, b.form, both);
  return withNotes({ form: merged.form, title: a.title ?? b.title, notes: merged.notes }, mergeNotes(a.notes, b.notes));
}

function follow(reference: Draft, target: Draft | undefined): Draft {
  if (target === undefined) throw new TooComplex();
  return withNotes(target, reference.notes);
}

type Both = (a: Draft, b: Draft) => Draft;

function intersectForms(a: Form<Draft>, b: Form<Draft>, both: Both): Draft {
  if (a.kind === 'union' || b.kind === 'union') {
    const [left, right] = [a, b].map((form) => (form.kind === 'union' ? form.members : [{ form }])) as [
      Draft[],
      Draft[],
    ];
    if (left.length > 1 && right.length > 1 && left.length * right.length > MAX_UNION) throw new TooComplex();
    return unionOf(left.flatMap((x) => right.map((y) => both(x, y))));
  }
  if (a.kind === 'literal') return admits(b, a.value) ? { form: a } : NEVER;
  if (b.kind === 'literal') return admits(a, b.value) ? { form: b } : NEVER;
  if (NUMBERS.includes(a.kind) && NUMBERS.includes(b.kind))
    return { form: NUMBERS.indexOf(a.kind) > NUMBERS.indexOf(b.kind) ? a : b };
  if (isKeyed(a) && isKeyed(b)) return intersectObjects(a, b, both);
  if (isOrdered(a) && isOrdered(b)) return intersectArrays(a, b, both);
  return a.kind === b.kind ? { form: a } : NEVER;
}

export function admits(form: Form<Draft>, value: string | number | bigint | boolean): boolean {
  if (form.kind === 'literal') return form.value === value;
  if (typeof value === 'string' || typeof value === 'boolean') return form.kind === typeof value;
  return form.kind === 'number' || (NUMBERS.includes(form.kind) && Number.isInteger(Number(value)));
}

type Keyed = Extract<Form<Draft>, { kind: 'object' | 'map' }>;
type Ordered = Extract<Form<Draft>, { kind: 'list' | 'tuple' }>;
const isKeyed = (form: Form<Draft>): form is Keyed => form.kind === 'object' || form.kind === 'map';
const isOrdered = (form: Form<Draft>): form is Ordered => form.kind === 'list' || form.kind === 'tuple';

function intersectObjects(a: Keyed, b: Keyed, both: Both): Draft {
  if (a.kind === 'map' && b.kind === 'map') return { form: { kind: 'map', value: both(a.value, b.value) } };
  const fields = new Map<string, { name: string; required: boolean; shape: Draft }>();
  for (const field of [a, b].flatMap((form) => (form.kind === 'object' ? form.fields : []))) {
    const other = fields.get(field.name);
    fields.set(
      field.name,
      other
        ? { name: field.name, required: other.required || field.required, shape: both(other.shape, field.shape) }
        : field,
    );
  }
  // A bare `type: object` says nothing of other keys, so it does not invite them.
  const [left, right] = [a, b].map((form) =>
    form.kind === 'object' ? form.extra : form.value === UNKNOWN ? undefined : form.value,
  );
  return objectOf([...fields.values()], left && right ? both(left, right) : (left ?? right));
}

function intersectArrays(a: Ordered, b: Ordered, both: Both): Draft {
  if (a.kind === 'list' && b.kind === 'list') return { form: { kind: 'list', item: both(a.item, b.item) } };
  const asTuple = (form: Ordered) => (form.kind === 'tuple' ? form : { items: [], minItems: 0, rest: form.item });
  const [left, right] = [asTuple(a), asTuple(b)];
  const items = Array.from({ length: Math.max(left.items.length, right.items.length) }, (_, index) =>
    both(left.items[index] ?? left.rest ?? NEVER, right.items[index] ?? right.rest ?? NEVER),
  );
  const rest = left.rest && right.rest && both(left.rest, right.rest);
  return { form: { kind: 'tuple', items, minItems: Math.max(left.minItems, right.minItems), rest } };
}
