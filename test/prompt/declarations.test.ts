import { parse } from 'acorn';
import fc from 'fast-check';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { transform } from 'sucrase';
import { describe, expect, test } from 'vitest';
import { renderers, renderPrompt } from '../../src/index.js';
import { readCatalog } from '../../src/schema/catalog.js';
import { awkwardTools, rendererChecks } from '../../src/testing/index.js';
import { languages, sharedRuntime } from '../support/backends.js';
import { writeCall } from '../support/calls.js';
import { harness } from '../support/executor.js';
import { instanceOf } from '../support/instances.js';
import { catalogs, corpusTest } from '../support/shared.js';

const declare = (language, tools) => renderers.get(language).declarations(readCatalog(tools).catalog);
const only = (...names) => awkwardTools.filter(({ name }) => names.includes(name));
const letters = (text) => text.replace(/[^\p{L}\p{N}]/gu, '');

function* descriptionsIn(root, schema = root, seen = new Set()) {
  if (typeof schema !== 'object' || schema === null || seen.has(schema)) return;
  seen.add(schema);
  if (typeof schema.description === 'string') yield schema.description;
  if (typeof schema.$ref === 'string')
    yield* descriptionsIn(
      root,
      schema.$ref
        .split('/')
        .slice(1)
        .reduce((node, key) => node?.[key], root),
      seen,
    );
  for (const [key, child] of Object.entries(schema))
    if (!['$defs', 'definitions', 'default', 'examples'].includes(key)) yield* descriptionsIn(root, child, seen);
}

test('an array of an enum is parenthesised, and its values are sorted', () => {
  expect(declare('typescript', only('list'))).toContain('tags?: ("a"|"b")[]');
});

test('a recursive definition in two tools is one type, and two that differ are two', () => {
  const { types } = readCatalog(only('tree_in', 'tree_out')).catalog;
  expect(types.filter(({ shape }) => shape.kind === 'map')).toEqual([
    { name: 'N', shape: { kind: 'map', value: { kind: 'ref', name: 'N' } } },
  ]);
  expect(declare('python', only('item_one', 'item_two'))).toContain(
    'class Item(TypedDict):\n sku: str\nclass Item2(TypedDict):\n size: float\n',
  );
});

test('a reference that leads nowhere widens its own field, with a warning', () => {
  expect(readCatalog(only('dangling')).warnings.map(({ tool, pointer }) => [tool, pointer])).toEqual([
    ['dangling', '#/properties/lost'],
    ['dangling', '#/properties/remote'],
  ]);
  expect(declare('typescript', only('dangling'))).toContain('{ sound: string; lost?: unknown; remote?: unknown }');
});

test('unused definitions and generated titles are left out', () => {
  const inputSchema = {
    title: 'runArguments',
    properties: { user_id: { type: 'string', title: 'User Id' } },
    $defs: { Unused: { description: 'unused' } },
  };
  expect(declare('python', [{ name: 'run', inputSchema }])).not.toMatch(/unused|User Id|Arguments/i);
});

test('a bash example is shown only when bash accepts it', () => {
  const shows = (inputSchema) =>
    renderPrompt({ language: 'python', tools: [{ name: 'bash', inputSchema }] }).system.includes('For example');
  const command = { type: 'string' };
  expect(
    [{ properties: { command } }, { properties: { cmd: command } }, { properties: { command }, required: ['cwd'] }].map(
      shows,
    ),
  ).toEqual([true, false, false]);
});

describe.each(['python', 'typescript'])('%s', (language) => {
  for (const { name, run } of rendererChecks(renderers.get(language))) test(name, run);

  test('a schema of any JSON costs another tool nothing', () => {
    const keys = fc.constantFrom(
      'type',
      'properties',
      'items',
      'prefixItems',
      '$ref',
      'allOf',
      'anyOf',
      'enum',
      'const',
      'required',
      'default',
      'a',
      'additionalProperties',
      'description',
      'minItems',
    );
    const { junk } = fc.letrec((tie) => ({
      junk: fc.oneof(
        { maxDepth: 5 },
        fc.constantFrom(null, true, 1, 'object', 'array', '#', '#/properties/a', '#/anyOf/0'),
        fc.array(tie('junk'), { maxLength: 3 }),
        fc.dictionary(keys, tie('junk'), { maxKeys: 5 }),
      ),
    }));
    const sound = declare(language, only('dangling'))
      .split('\n')
      .find((line) => line.includes('dangling'));
    fc.assert(
      fc.property(junk, junk, (inputSchema, outputSchema) =>
        declare(language, [{ name: 'bad', inputSchema, outputSchema }, ...only('dangling')]).includes(sound),
      ),
      { seed: 3, numRuns: 2000 },
    );
  });

  test.each([
    [
      'shared',
      (index) => ({ properties: { a: { $ref: `#/$defs/D${index + 1}` }, b: { $ref: `#/$defs/D${index + 1}` } } }),
    ],
    [
      'recursive',
      (index, count) => ({
        properties: {
          a: { $ref: `#/$defs/D${(index * 7 + 1) % count}` },
          b: { $ref: `#/$defs/D${(index + 1) % count}` },
        },
      }),
    ],
    [
      'chained',
      (index) => ({
        description: `Level ${index}`,
        anyOf: [
          { items: { $ref: `#/$defs/D${index + 1}` } },
          { additionalProperties: { $ref: `#/$defs/D${index + 1}` } },
        ],
      }),
    ],
    [
      'merged',
      (index) => ({
        allOf: [{ $ref: `#/$defs/D${index + 1}` }, { properties: { a: { $ref: `#/$defs/D${index + 1}` } } }],
      }),
    ],
  ])('size is linear in thousands of %s references', (_, definition) => {
    const size = (count) => {
      const $defs = Object.fromEntries(
        Array.from({ length: count }, (_, index) => [`D${index}`, definition(index, count)]),
      );
      return declare(language, [{ name: 't', inputSchema: { properties: { root: { $ref: '#/$defs/D0' } }, $defs } }])
        .length;
    };
    expect(size(4000) / size(400)).toBeLessThan(13);
  });

  corpusTest(
    'real catalogues keep every description, in about half the tokens; an index takes a twelfth',
    catalogs,
    () => {
      const tokens = { json: 0, full: 0, index: 0 };
      for (const { tools } of catalogs) {
        const declarations = declare(language, tools);
        const text = letters(declarations);
        const descriptions = tools.flatMap(({ description = '', inputSchema, outputSchema }) => [
          description,
          ...descriptionsIn(inputSchema),
          ...descriptionsIn(outputSchema),
        ]);
        expect(descriptions.filter((description) => !text.includes(letters(description)))).toEqual([]);
        tokens.json += encode(
          JSON.stringify(
            tools.map(({ name, description, inputSchema, outputSchema }) => ({
              name,
              description,
              inputSchema,
              outputSchema,
            })),
          ),
        ).length;
        tokens.full += encode(declarations).length;
        tokens.index += encode(renderPrompt({ language, tools, sdk: 'index' }).system).length;
      }
      expect(tokens.full / tokens.json).toBeLessThan({ python: 0.535, typescript: 0.505 }[language]);
      expect(tokens.index / tokens.json).toBeLessThan(1 / 12);
    },
  );

  corpusTest('real catalogues pass the determinism checks', catalogs, () => {
    for (const { tools } of catalogs) for (const { run } of rendererChecks(renderers.get(language), tools)) run();
  });
});

const pieces = fc.constantFrom(
  '*/',
  '/*',
  '"""',
  '"',
  "'''",
  '\\',
  '\n',
  '\r',
  '\u2028',
  '\u0085',
  '\0',
  '\f',
  '```',
  '{{a}}',
  '$&',
  '#',
  '\\N{',
  '\\u12',
  'x',
  ' ',
  '\ud800',
);
const descriptions = fc.sample(
  fc.array(pieces, { minLength: 1, maxLength: 6 }).map((parts) => `.${parts.join('')}`),
  { seed: 4, numRuns: 400 },
);
const described = (description) => [
  {
    name: 't',
    description,
    inputSchema: { properties: { a: { description, properties: { b: { type: 'string', description } } } } },
  },
];

test('any description leaves the TypeScript declarations as they were', () => {
  const code = (description) => {
    // The same object type as a value, which a JavaScript parser can read.
    const text = declare('typescript', described(description));
    transform(text, { transforms: ['typescript'] });
    const tokens = [];
    try {
      parse(
        `x = {${text
          .slice(text.indexOf('tools: {') + 8, text.lastIndexOf('}\nexport'))
          .replace(/^t\(args\?:|\): Promise<any>$/gm, (part) => (part[0] === 't' ? 't:' : ''))
          .replace(/^( +\w)\?:/gm, '$1:')}}`,
        { ecmaVersion: 'latest', onToken: tokens },
      );
    } catch (error) {
      throw new Error(`${error.message} in ${text}`);
    }
    return tokens.map(({ type, value }) => value ?? type.label).join(' ');
  };
  expect(new Set(descriptions.map(code))).toEqual(new Set([code('plain')]));
});

describe.each(languages)('$name', async (backend) => {
  const { runtime, run } = await sharedRuntime(backend);
  const { language } = runtime;

  test.runIf(language === 'python')('any description leaves the Python declarations as they were', async () => {
    const source = `import ast, warnings
warnings.simplefilter("error")
def shape(text):
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str): node.value = ""
    return ast.dump(tree)
return len({shape(text) for text in await tools.texts()})`;
    expect(
      await run(source, {
        tools: { texts: () => ['plain', ...descriptions].map((text) => declare('python', described(text))) },
      }),
    ).toMatchObject({ value: 1 });
  });

  test('every spelling that the declarations show reaches the right tool, with the original keys', async () => {
    const received = [];
    const tools = awkwardTools.map(({ name, inputSchema = {} }) => ({
      name,
      description: '',
      parameters: inputSchema,
      execute: (args) => void received.push([name, args]),
    }));
    const declarations = declare(language, awkwardTools);
    const calls = awkwardTools.map(({ name, inputSchema = { type: 'object' } }) => [
      name,
      name === 'defaults' ? { size: 1 } : instanceOf(inputSchema, { full: true, branch: 0 }),
    ]);
    const result = await harness(runtime, tools).run(
      calls.map((call) => writeCall[language](declarations, ...call)).join('\n'),
    );
    expect(result.error).toBeUndefined();
    expect(JSON.stringify(received)).toBe(JSON.stringify(calls));
  });
});
