import { type Field, type NamedType, type ObjectShape, quote, type Shape } from '../kit/index.js';
import { isPlainName } from './names.js';
import { isFloatLiteral, literal, note, trailing } from './text.js';

const BUILTINS = new Set(['bool', 'bytes', 'dict', 'float', 'int', 'list', 'str', 'tuple']);
const ANYTHING: Shape = { kind: 'unknown' };
export const PRIMITIVES = {
  unknown: 'Any',
  never: 'NoReturn',
  boolean: 'bool',
  integer: 'int',
  wideInteger: 'int',
  number: 'float',
  string: 'str',
  bytes: 'bytes',
};

/** Writes types, and collects the imports and declarations that they need. */
export class TypeWriter {
  readonly declarations: string[] = [];
  readonly typingNames = new Set<string>();
  readonly modules = new Set<string>();
  usesImage = false;
  hidesImage = false;
  readonly #started = new Set<string>();
  readonly #finished = new Set<string>();
  #forwardReferences = 0;
  #hidden: ReadonlySet<string> = new Set();

  /** Writes inside a class whose members have these names, and so hide types of the same names. */
  inClass<T>(members: readonly string[], write: () => T): T {
    const outer = this.#hidden;
    this.#hidden = new Set(members);
    const written = write();
    this.#hidden = outer;
    return written;
  }

  /** A name from `builtins` or `typing`. */
  standard(name: string): string {
    const module = BUILTINS.has(name) ? 'builtins' : 'typing';
    if (this.#hidden.has(name)) {
      this.modules.add(module);
      return `${module}.${name}`;
    }
    if (module === 'typing') this.typingNames.add(name);
    return name;
  }

  /** An annotation. It is quoted if it names a type that is declared further down. */
  annotation(shape: Shape): string {
    const before = this.#forwardReferences;
    const text = this.#type(shape);
    const looksAhead = this.#forwardReferences > before;
    this.#forwardReferences = before;
    return looksAhead ? quote(text) : text;
  }

  declare({ name, shape }: NamedType): void {
    if (shape.kind === 'object' && shape.name === name) {
      this.#declareObject(shape, note(shape));
      return;
    }
    const value = this.inClass([], () => this.annotation(shape));
    const marker = value.startsWith('"') || value === 'None' ? `: ${this.standard('TypeAlias')}` : '';
    this.declarations.push(`${name}${marker} = ${value}${trailing(note(shape))}`);
    this.#finished.add(name);
  }

  #type(shape: Shape): string {
    switch (shape.kind) {
      case 'null':
        return 'None';
      case 'image':
        this.usesImage = true;
        this.hidesImage ||= this.#hidden.has('Image');
        return this.#hidden.has('Image') ? '_Image' : 'Image';
      case 'literal':
        return this.#union([shape]);
      case 'union':
        return this.#union(shape.members);
      case 'list':
        return `${this.standard('list')}[${this.#type(shape.item)}]`;
      case 'map':
        return `${this.standard('dict')}[${this.standard('str')}, ${this.#type(shape.value)}]`;
      case 'tuple':
        return this.#tuple(shape);
      case 'object':
      case 'ref':
        if (shape.kind === 'object') this.#declareObject(shape, '');
        if (!this.#finished.has(shape.name)) this.#forwardReferences++;
        return shape.name;
      default:
        return this.standard(PRIMITIVES[shape.kind]);
    }
  }

  #union(members: readonly Shape[]): string {
    const flat = flatten(members);
    const values: string[] = [];
    for (const member of flat)
      if (member.kind === 'literal' && !isFloatLiteral(member)) values.push(literal(member.value));
    const parts = values.length === 0 ? [] : [`${this.standard('Literal')}[${values.join(',')}]`];
    for (const member of flat) {
      if (isFloatLiteral(member)) parts.push(this.standard('float'));
      else if (member.kind !== 'literal') parts.push(this.#type(member));
    }
    return [...new Set(parts)].join(' | ');
  }

  #tuple({ items, minItems, rest }: Extract<Shape, { kind: 'tuple' }>): string {
    const tuple = (parts: string[]): string => `${this.standard('tuple')}[${parts.join(', ') || '()'}]`;
    const types = items.map((item) => this.#type(item));
    const tail = rest ? [`${this.standard('Unpack')}[${tuple([this.#type(rest), '...'])}]`] : [];
    const shorter = types.slice(minItems).map((_, index) => tuple(types.slice(0, minItems + index)));
    return [tuple([...types, ...tail]), ...shorter.reverse()].join(' | ');
  }

  #declareObject(shape: ObjectShape, description: string): void {
    const { name } = shape;
    if (this.#started.has(name)) return;
    // A TypedDict cannot declare the empty key, so that one passes as an extra item.
    const unnamed = shape.fields.find((field) => field.name === '');
    const fields = shape.fields.filter((field) => field !== unnamed);
    const extra = unnamed && shape.extra ? ANYTHING : (unnamed?.shape ?? shape.extra);
    const remark = unnamed && `The key "" is ${unnamed.required ? 'required' : 'optional'}. ${note(unnamed.shape)}`;
    const comment = `${description} ${remark ?? ''}`.trim();
    this.#started.add(name);
    const asClass = fields.every((field) => isPlainName(field.name) && !field.name.startsWith('__'));
    const optional = fields.filter((field) => !field.required).length;
    const total = optional * 2 <= fields.length;
    const entry = (field: Field): string => {
      const type = this.annotation(field.shape);
      const marked = field.required === total ? type : `${this.standard(total ? 'NotRequired' : 'Required')}[${type}]`;
      return ` ${asClass ? `${field.name}: ${marked}` : `${quote(field.name)}: ${marked},`}${trailing(note(field.shape))}`;
    };
    const body = this.inClass(asClass ? fields.map((field) => field.name) : [], () => fields.map(entry));
    const [base, options] = this.inClass([], () => [
      this.standard('TypedDict'),
      `${total ? '' : ', total=False'}${extra ? `, extra_items=${this.annotation(extra)}` : ''}`,
    ]);
    const lines = asClass
      ? [`class ${name}(${base}${options}):${body.length === 0 ? ' ...' : ''}${trailing(comment)}`, ...body]
      : [`${name} = ${base}("${name}", {${trailing(comment)}`, ...body, `}${options})`];
    this.declarations.push(lines.join('\n'));
    this.#finished.add(name);
  }
}

function flatten(members: readonly Shape[]): readonly Shape[] {
  if (members.every(({ kind }) => kind !== 'union')) return members;
  return members.flatMap((member) => (member.kind === 'union' ? flatten(member.members) : [member]));
}
