// Values that once stalled or exhausted the host in validation. The stalls suite, the soak and the tests share them.
import * as z from 'zod';
import * as z3 from 'zod/v3';

const WORDS = /^([a-zA-Z0-9]+\s?)*$/;
const EMAIL = /^([a-zA-Z0-9_.-]+)+@([a-zA-Z0-9-]+\.)+[a-zA-Z]{2,}$/;
const CODES = Array.from({ length: 10_000 }, (_, index) => `code-${index}`);
const list = (items, more) => ({ type: 'array', items, ...more });
const text = (regex) => ({ type: 'string', pattern: regex.source });
const tagged = (code) => ({ type: 'object', properties: { op: { const: code }, at: { type: 'string' } } });
const fields = Object.fromEntries(CODES.slice(0, 50).map((name) => [`field_${name}`, { type: 'string' }]));

const jsonTree = (keyword) => ({
  $id: 'tree',
  [keyword]: [1, 2, 3, 4].map((op) => ({
    type: 'object',
    properties: { kids: list({ $ref: 'tree' }), op: { minimum: op, maximum: op } },
  })),
});
function zodTree(zod) {
  const tree = zod.lazy(() =>
    zod.union([1, 2, 3, 4].map((op) => zod.object({ kids: zod.array(tree), op: zod.literal(op) }))),
  );
  return tree;
}

// Each value is a Python expression, in which `n` is about the size of its JSON in bytes.
const ZEROS = '[0] * (n // 2)';
const NEAR_WORDS = '"a" * n + "!"';
const KEYS = '{f"field_other_{i:07}": 0 for i in range(n // 24)}';
const ROWS = '[{"id": i, "name": f"row {i}"} for i in range(n // 34)]';
const tree = (leaf) =>
  `{"op": 4, "kids": [functools.reduce(lambda kid, _: {"kids": [kid], "op": 4}, range(40), {"kids": [], "op": ${leaf}})] * (n // 760 + 1)}`;

/** `[name, schema of the value, Python expression, whether it is valid]` */
const CASES = [
  ['wrong_items', list({ type: 'string' }), ZEROS, false],
  ['wrong_items_zod', z.array(z.string()), ZEROS, false],
  ['wrong_items_zod3', z3.array(z3.string()), ZEROS, false],
  ['wrong_items_opaque', z.array(z.string()), ZEROS, false],
  ['wrong_items_in_union_zod', z.union([z.array(z.string()), z.array(z.boolean())]), ZEROS, false],
  ['wrong_record_zod', z.record(z.string(), z.string()), KEYS, false],
  ['rows_zod', z.array(z.object({ id: z.int(), name: z.string() })), ROWS, true],
  ['short_text', text(WORDS), '"a" * 30 + "!"', false],
  ['short_text_opaque', z.string().regex(WORDS), '"a" * 40 + "!"', false],
  ['long_text', text(WORDS), NEAR_WORDS, false],
  ['long_text_zod', z.string().regex(WORDS), NEAR_WORDS, false],
  ['long_text_zod3', z3.string().regex(WORDS), NEAR_WORDS, false],
  ['word_boundaries', text(/^(\b\w+\b\s?)*$/), '"ab " * (n // 3) + "!"', false],
  ['email', text(EMAIL), NEAR_WORDS, false],
  ['email_zod', z.email(), '"a." * (n // 2)', false],
  ['many_emails_zod', z.array(z.email()), '[f"user{i}@example.com" for i in range(n // 25)]', true],
  [
    'pattern_keys',
    { patternProperties: { [WORDS.source]: true }, additionalProperties: false },
    `{${NEAR_WORDS}: 0}`,
    false,
  ],
  ['backreference', list(text(/^(a+)+\1$/)), '["a" * 40 + f"!{i}" for i in range(n // 50)]', false],
  ['many_lookaheads_zod', z.array(z.iso.duration()), '[f"P{i}DT12H30M" for i in range(n // 18)]', true],
  ['unique_rows', list(true, { uniqueItems: true }), ROWS, true],
  ['one_of_tree', jsonTree('oneOf'), tree(4), true],
  ['wrong_any_of_tree', jsonTree('anyOf'), tree(5), false],
  ['union_tree_zod', zodTree(z), tree(4), true],
  ['union_tree_zod3', zodTree(z3), tree(4), true],
  ['enum_hits', list({ enum: CODES }), '["code-9999"] * (n // 12)', true],
  ['enum_of_objects', list({ enum: CODES.map((code) => ({ code })) }), '[{"code": "code-9999"}] * (n // 21)', true],
  ['choice_of_numbers', list({ anyOf: CODES.map((_, index) => ({ const: index })) }), '[9999] * (n // 5)', true],
  [
    'wide_union',
    list({ oneOf: CODES.slice(0, 500).map(tagged) }),
    '[{"op": "code-499", "at": None}] * (n // 28)',
    true,
  ],
  ['enum_misses', list({ enum: CODES }), '["code-x"] * (n // 9)', false],
  ['enum_misses_zod', z.array(z.enum(CODES)), '["code-x"] * (n // 9)', false],
  ['stray_keys', { type: 'object', properties: fields }, KEYS, true],
  ['stray_keys_zod', z.object({}), KEYS, false],
  ['nulls', list({ type: 'object', properties: { at: { type: 'string' } } }), '[{"at": None}] * (n // 12)', true],
];

function holding(schema) {
  if (schema instanceof z3.ZodType) return z3.object({ value: schema });
  return schema instanceof z.ZodType ? z.object({ value: schema }) : { type: 'object', properties: { value: schema } };
}

/** Only the Standard Schema interface, which is all that polyptc knows of a library other than zod. */
const opaque = (schema) => ({ '~standard': schema['~standard'] });

/** Each case has a tool, and a Python program of a given size that returns `expected`. */
export const hostileValues = CASES.flatMap(([name, schema, value, isValid]) => {
  const shared = { description: '', isConcurrencySafe: true };
  const parameters = name.endsWith('_opaque') ? opaque(holding(schema)) : holding(schema);
  const sides = [[{ ...shared, name, parameters, execute: () => null }, 'INVALID_ARGS']];
  if (['wrong_items', 'wrong_items_zod', 'long_text', 'unique_rows'].includes(name)) {
    const echo = {
      ...shared,
      name: `${name}_result`,
      parameters: true,
      output: holding(schema),
      execute: (args) => args,
    };
    sides.push([echo, 'INVALID_TOOL_OUTPUT']);
  }
  return sides.map(([tool, code]) => ({
    name: tool.name,
    tool,
    expected: isValid ? 'accepted' : code,
    program: (bytes) =>
      [
        'import functools',
        `n = ${bytes}`,
        'try:',
        `    await tools.${tool.name}(value=${value})`,
        'except ToolCallError as error:',
        '    return error.code',
        'return "accepted"',
      ].join('\n'),
  }));
});
