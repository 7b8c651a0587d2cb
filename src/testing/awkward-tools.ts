import type { ToolSchema } from '../schema/catalog.js';

const text = { type: 'string' };
const object = (properties: object, required: string[] = [], more: object = {}): object => ({
  type: 'object',
  properties,
  required,
  ...more,
});
const tree = { N: { type: 'object', additionalProperties: { $ref: '#/$defs/N' } } };
const named = (name: string): ToolSchema => ({
  name,
  inputSchema: object({ [`for_${name.replace(/\W/, (char) => String(char.charCodeAt(0)))}`]: text }),
});

/** Tools with the names and schemas that renderers most often get wrong. */
export const awkwardTools: readonly ToolSchema[] = [
  ...[
    'a.b',
    'a-b',
    'a_b',
    'delete',
    'class',
    '2fa',
    'get-user',
    'new',
    '__proto__',
    'constructor',
    '__init__',
    'str',
    'Any',
  ].map(named),
  {
    name: 'odd_fields',
    description: 'Fields that are not identifiers.',
    inputSchema: object(
      Object.fromEntries(['from', 'self', '1st', '__proto__', 'If-Match', '$top', ''].map((name) => [name, text])),
      ['from', 'If-Match'],
    ),
    outputSchema: object(
      { list: { type: 'array', items: text }, int: { type: 'integer' }, Literal: { enum: ['x', 'y'] } },
      ['list', 'int'],
    ),
  },
  {
    name: 'list',
    description: 'A field named self.',
    inputSchema: object({ self: text, tags: { type: 'array', items: { enum: ['b', 'a'] } } }, ['self']),
  },
  {
    name: 'beside',
    description: 'Properties beside a reference, and beside a choice of required fields.',
    inputSchema: object({ a: text, b: { type: 'integer' } }, [], {
      $ref: '#/definitions/Base',
      anyOf: [{ required: ['a'] }, { required: ['b'] }],
      definitions: { Base: object({ id: { type: 'integer', format: 'int64' } }, ['id']) },
    }),
  },
  { name: 'tree_in', inputSchema: object({ tree: { $ref: '#/$defs/N' } }, ['tree'], { $defs: tree }) },
  { name: 'tree_out', outputSchema: object({ tree: { $ref: '#/$defs/N' } }, ['tree'], { $defs: tree }) },
  {
    name: 'item_one',
    inputSchema: object({ item: { $ref: '#/$defs/Item' } }, ['item'], {
      $defs: { Item: object({ sku: text }, ['sku']) },
    }),
  },
  {
    name: 'item_two',
    inputSchema: object({ item: { $ref: '#/$defs/Item' } }, ['item'], {
      $defs: { Item: object({ size: { type: 'number' } }, ['size']) },
    }),
  },
  {
    name: 'itself',
    inputSchema: object({ label: text, children: { type: 'array', items: { $ref: '#' } } }, ['label']),
    outputSchema: object({ next: { anyOf: [{ $ref: '#' }, { type: 'null' }] } }, ['next']),
  },
  {
    name: 'dangling',
    inputSchema: object(
      { lost: { $ref: '#/nowhere' }, remote: { $ref: 'https://example.invalid/schema.json' }, sound: text },
      ['sound'],
    ),
  },
  {
    name: 'defaults',
    inputSchema: object(
      {
        note: { ...text, default: null, description: 'Its default is not a string.' },
        size: { type: 'integer', default: 10, minimum: 1, exclusiveMaximum: 100 },
        code: { ...text, pattern: '^[A-Z]{2}\\d+$', maxLength: 8, default: 'AB1' },
        options: object({ deep: { type: 'boolean', default: false } }, [], { default: { deep: true, also: [null] } }),
      },
      ['size'],
    ),
  },
  {
    name: 'variety',
    inputSchema: object({
      pair: {
        type: 'array',
        prefixItems: [text, { type: 'number', description: 'The weight.' }],
        items: false,
        minItems: 2,
      },
      row: { type: 'array', items: [text, { type: 'boolean' }], additionalItems: { type: 'integer' }, minItems: 1 },
      level: { enum: [10, 2, 0.5, true, null, 'high'] },
      maybe: { ...text, nullable: true, format: 'date-time' },
      either: { type: ['string', 'integer'] },
      headers: { type: 'object', patternProperties: { '^x-': text }, additionalProperties: false },
      open: object({ known: text }, ['known'], { additionalProperties: true }),
      anything: true,
      nothing: false,
      shape: {
        discriminator: { propertyName: 'kind' },
        oneOf: [
          object({ kind: { const: 'circle' }, radius: { type: 'number' } }, ['kind', 'radius']),
          object({ kind: { const: 'square' }, side: { type: 'number' } }, ['kind', 'side']),
        ],
      },
      merged: { allOf: [object({ x: { type: 'number' } }, ['x']), object({ x: { type: 'integer' }, y: text })] },
    }),
  },
  {
    name: 'inert',
    description:
      'Holds */ and """ and \\ and {{name}}\u2028and\n```\n# type: ignore\n// @ts-expect-error\nends in a quote: "',
    inputSchema: object({ field: { ...text, description: 'type: ignore */ """ @ts-expect-error \0 \\' } }),
  },
];
