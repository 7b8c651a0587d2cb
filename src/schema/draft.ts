import { compareText } from '../core/text.js';
import type { FieldOf, Form, Notes } from './model.js';

/** A type as first read from one schema, before equal types are shared and named. */
export interface Draft {
  form: Form<Draft> | { kind: 'ref'; target: Definition };
  notes?: Notes;
  /** What the schema's author called it. */
  title?: string;
}

/** The target of a `$ref`. */
export interface Definition {
  pointer: string;
  name: string | undefined;
  /** Undefined while it is being read. */
  read(): Draft | undefined;
}

export const UNKNOWN: Draft = { form: { kind: 'unknown' } };
export const NEVER: Draft = { form: { kind: 'never' } };
export const NULL: Draft = { form: { kind: 'null' } };

export function withNotes(draft: Draft, notes: Notes | undefined): Draft {
  return notes === undefined ? draft : { form: draft.form, title: draft.title, notes: mergeNotes(notes, draft.notes) };
}

export function mergeNotes(first: Notes | undefined, second: Notes | undefined): Notes | undefined {
  if (first === undefined || second === undefined) return first ?? second;
  const descriptions = new Set([first.description, second.description].filter((text) => text !== undefined));
  return {
    description: descriptions.size === 0 ? undefined : [...descriptions].join('\n'),
    default: first.default === undefined ? second.default : first.default,
    constraints: [...new Set([...(first.constraints ?? []), ...(second.constraints ?? [])])],
  };
}

export function unionOf(drafts: readonly Draft[]): Draft {
  const members: Draft[] = [];
  for (const draft of drafts) {
    for (const member of draft.form.kind === 'union' && !draft.notes ? draft.form.members : [draft]) {
      if (member.form.kind !== 'never') members.push(member);
    }
  }
  if (members.length <= 1) return members[0] ?? NEVER;
  if (members.some(({ form }) => form.kind === 'unknown') && members.every(isBareLeaf)) return UNKNOWN;
  const isNull = ({ form }: Draft): number => Number(form.kind === 'null');
  return { form: { kind: 'union', members: members.sort((a, b) => isNull(a) - isNull(b)) } };
}

function isBareLeaf({ form, notes }: Draft): boolean {
  return notes === undefined && Object.keys(form).length === 1;
}

/** Required fields first, then by name: the schema's own order must not show. */
export function objectOf(fields: FieldOf<Draft>[], extra: Draft | undefined): Draft {
  fields.sort((a, b) => Number(b.required) - Number(a.required) || compareText(a.name, b.name));
  return { form: { kind: 'object', fields, extra } };
}
