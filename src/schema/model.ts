import type { JsonValue } from '../core/json/value.js';

/** What a schema says beyond its type. */
export interface Notes {
  description?: string;
  default?: JsonValue;
  /** Bounds, patterns, formats and the like, each as a few words: `>= 1`, `format: uri`. */
  constraints?: readonly string[];
}

export interface FieldOf<T> {
  name: string;
  required: boolean;
  shape: T;
}

export type Primitive = 'unknown' | 'never' | 'null' | 'boolean' | 'integer' | 'number' | 'string' | 'image' | 'bytes';

/** One level of a type, whose children are `T`s. */
export type Form<T> =
  | { kind: Primitive }
  /** An integer that is declared to pass ±(2^53−1). */
  | { kind: 'wideInteger' }
  | { kind: 'literal'; value: string | number | bigint | boolean }
  | { kind: 'list'; item: T }
  | { kind: 'tuple'; items: readonly T[]; minItems: number; rest?: T }
  | { kind: 'map'; value: T }
  /** `extra` is the type of other keys, where the schema invites them. */
  | { kind: 'object'; fields: readonly FieldOf<T>[]; extra?: T }
  | { kind: 'union'; members: readonly T[] };

export type ObjectShape = Notes & {
  kind: 'object';
  /** Unique in its catalog, for languages that have to declare every object. */
  name: string;
  fields: readonly Field[];
  extra?: Shape;
};

/** A type, as renderers see it. */
export type Shape =
  | ObjectShape
  | (Notes &
      (
        | { kind: Primitive | 'wideInteger' }
        | { kind: 'literal'; value: string | number | bigint | boolean }
        | { kind: 'list'; item: Shape }
        | { kind: 'tuple'; items: readonly Shape[]; minItems: number; rest?: Shape }
        | { kind: 'map'; value: Shape }
        | { kind: 'union'; members: readonly Shape[] }
        | { kind: 'ref'; name: string }
      ));

export type Field = FieldOf<Shape>;

export interface NamedType {
  name: string;
  shape: Shape;
}

export interface ToolModel {
  name: string;
  description: string;
  input: Shape;
  /** `unknown` where the tool declares none. */
  output: Shape;
}

/** Tools in name order, and the types that they share. A type follows those it uses, cycles aside. */
export interface Catalog {
  tools: readonly ToolModel[];
  types: readonly NamedType[];
  /** Every tool that programs can call, which is more than `tools` when only some are declared. */
  toolNames: readonly string[];
}

/** A schema node that could not be expressed, and so was widened. */
export interface SchemaWarning {
  tool: string;
  schema: 'input' | 'output';
  /** A JSON Pointer, such as `#/properties/id`. */
  pointer: string;
  message: string;
}

/** A type that holds no others. */
export type Leaf = Extract<Form<never>, { kind: Primitive | 'wideInteger' | 'literal' }>;

export function isLeaf<T extends { kind: string }>(form: T): form is T & Leaf {
  const { kind } = form;
  return (
    kind !== 'object' && kind !== 'list' && kind !== 'union' && kind !== 'ref' && kind !== 'map' && kind !== 'tuple'
  );
}

export function childrenOf<T>(form: Form<T> | { kind: 'ref' }): readonly T[] {
  switch (form.kind) {
    case 'list':
      return [form.item];
    case 'map':
      return [form.value];
    case 'union':
      return form.members;
    case 'tuple':
      return form.rest ? [...form.items, form.rest] : form.items;
    case 'object': {
      const shapes = form.fields.map((field) => field.shape);
      return form.extra ? [...shapes, form.extra] : shapes;
    }
    default:
      return [];
  }
}

/** `change` also gets the name of the field that holds the child, if one does. */
export function mapChildren<T, U>(form: Form<T>, change: (child: T, field?: string) => U): Form<U> {
  switch (form.kind) {
    case 'list':
      return { kind: 'list', item: change(form.item) };
    case 'map':
      return { kind: 'map', value: change(form.value) };
    case 'union':
      return { kind: 'union', members: form.members.map((member) => change(member)) };
    case 'tuple': {
      const items = form.items.map((item) => change(item));
      return { kind: 'tuple', items, minItems: form.minItems, rest: form.rest && change(form.rest) };
    }
    case 'object': {
      const fields = form.fields.map(({ name, required, shape }) => ({ name, required, shape: change(shape, name) }));
      return { kind: 'object', fields, extra: form.extra && change(form.extra) };
    }
    default:
      return form;
  }
}
