import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { renderPrompt } from '../../src/index.js';
import { connectOpenApi } from '../../src/openapi.js';
import { loopback } from '../support/loopback.js';
import { api, documentOf, pets } from '../support/openapi.js';
import { folderWith } from '../support/system.js';

const text = readFileSync(pets, 'utf8');
const namesOf = ({ tools }) => tools.visible().map(({ name }) => name.slice('api__'.length));
const promptOf = ({ tools }) => renderPrompt({ language: 'typescript', tools: tools.visible() }).system;
const returning = (schema) => ({ get: { responses: { 200: { content: { 'application/json': { schema } } } } } });

test('a document gives the same tools as a file, as text, from a URL, and as Windows saves it', async () => {
  const { url } = await loopback((_, response) => response.end(text));
  const saved = join(folderWith({ 'api.yml': `\uFEFF${text.replaceAll('\n', '\r\n')}` }), 'api.yml');
  const prompt = promptOf(await api(pets));
  for (const spec of [text, `---\n${text}---\n`, url, saved]) expect(promptOf(await api(spec))).toBe(prompt);
  for (const exact of ['9223372036854775807', '"no"', '2030-01-31']) expect(prompt).toContain(exact);
});

test('missing and repeated ids get names that do not depend on the order of the paths', async () => {
  const paths = [
    ['/a/{id}', { get: {}, put: { operationId: 'same' } }],
    ['/b', { get: { operationId: 'same' }, post: { operationId: 'get_a_id' } }],
  ];
  for (const entries of [paths, paths.toReversed()]) {
    const { tools } = await api(documentOf(Object.fromEntries(entries)));
    expect(tools.visible().map(({ name, description }) => `${name}: ${description}`)).toEqual([
      'api__get_a_id: POST /b',
      'api__get_a_id_2: GET /a/{id}',
      'api__same: PUT /a/{id}',
      'api__same_get_b: GET /b',
    ]);
  }
});

test('include and exclude go by id, tag, or method and path, and a slip is refused', async () => {
  const chosen = async (options) => namesOf(await api(pets, undefined, options));
  expect(await chosen({ include: ['pets', /Photo$/], exclude: ['api__addPet', 'GET /pets/*'] })).toEqual([
    'listPets',
    'setPhoto',
  ]);
  expect(await chosen({ include: ['listPets', 'setPhoto'], exclude: ['put *'] })).toEqual(['listPets']);
  await expect(chosen({ exclude: ['admim'] })).rejects.toThrow('no operation or tag "admim". Did you mean "admin"?');
});

test('tools join a registry, whole or not at all, and leave it', async () => {
  const options = { name: 'api', spec: pets, baseUrl: (await loopback(() => {})).url };
  const first = await connectOpenApi({ ...options, include: ['setPhoto'] });
  await expect(connectOpenApi({ ...options, tools: first.tools })).rejects.toThrow('Two tools are named');
  expect(namesOf(first)).toEqual(['setPhoto']);
  await first.dispose();
  expect(namesOf(first)).toEqual([]);
});

test.each([
  [
    'a.yaml',
    text.replace('schemas/Stored', 'schemas/Gone'),
    /a.yaml, line 70: \$ref "#\/components\/schemas\/Gone" leads to nothing/,
  ],
  ['a.yaml', text.replace('in: path', 'in: paht'), /line 61: a parameter's "in" must be one of/],
  [
    'a.json',
    JSON.stringify(documentOf({ '/a/:id': { get: { parameters: [{ name: 'id', in: 'path' }] } } })),
    /must have \{id} in place of :id/,
  ],
  ['a.yaml', text.replace('tags: [admin]', 'tags: a: b'), /line 41: this is not valid YAML/],
  ['a.yaml', text.replace('3.0.3', '4.0.0'), /line 1: .* its version is 4.0.0/],
  ['a.json', '{"openapi": "3.0.0",\n"paths": {\n"/a" {}}}', /a.json, line 3: this is not valid JSON/],
  ['a.json', '{"openapi": "3.0.0",\n"paths": {"/a":\n{"$ref": "#/paths/~1a"}}}', /line 3: .* leads back to itself/],
  ['a.json', '{"openapi": "3.0.0", "paths": {}}', /has no operations/],
  [
    'a.yaml',
    Array.from({ length: 30 }, (_, n) => `a${n}: &a${n} [${n ? `*a${n - 1}, *a${n - 1}` : 1}]`).join('\n'),
    /aliases expand/,
  ],
])('a broken %s is refused: %$', async (name, content, message) => {
  await expect(api(join(folderWith({ [name]: content }), name))).rejects.toThrow(message);
});

test('nothing that a document refers to is fetched', async () => {
  const { url, requests } = await loopback(() => ({}));
  const outside = { $ref: `${url}/other.json#/X` };
  expect(promptOf(await api(documentOf({ '/a': returning(outside) })))).toMatch(/api__get_a.*Promise<(unknown|any)>/);
  await expect(api(documentOf({ '/a': { get: { parameters: [outside] } } }))).rejects.toThrow('nothing is fetched');
  expect(requests).toEqual([]);
});

test('a dereferenced document may hold a schema inside itself', async () => {
  const node = { type: 'object', properties: { name: { type: 'string' } } };
  node.properties.next = node;
  expect(promptOf(await api(documentOf({ '/a': returning(node) })))).toMatch(/name\?: string;\s+next\?: [A-Z]\w+/);
});

test('in a file of its own, a schema refers to itself as #', async () => {
  const folder = folderWith({
    'node.json': JSON.stringify({ type: 'object', properties: { next: { $ref: '#' } } }),
    'api.json': JSON.stringify(
      documentOf({ '/a': { get: { parameters: [{ name: 'v', in: 'query', schema: { $ref: 'node.json' } }] } } }),
    ),
  });
  expect(promptOf(await api(join(folder, 'api.json')))).toContain('type Node = { next?: Node }');
});

test('a large API is shown as its tags, and a prompt that fits still has every declaration', async () => {
  const operation = (n) => ({ get: { tags: [n % 2 ? 'odd' : 'even'], description: 'Some words '.repeat(80) } });
  const { tools } = await api(
    documentOf(Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`/${n}`, operation(n)]))),
  );
  expect(promptOf({ tools })).toMatch(/even\W+500.*odd\W+500/s);
  const render = (options) => renderPrompt({ language: 'typescript', tools, ...options }).system;
  const full = render({ sdk: 'full' });
  expect(render({ maxSdkChars: full.length }) === full).toBe(true);
});

test('JSON with comments and trailing commas keeps its large integers', async () => {
  const parameter = '{ "name": "id", "in": "query", "schema": { "maximum": 9223372036854775807, }, /* , ] */ }';
  const { find } = await api(
    `{ "openapi": "3.1.0", "paths": { "/a": { "get": { "parameters": [${parameter},] } } } } // End`,
  );
  expect(find('get_a').parameters.properties.id.maximum).toBe(9223372036854775807n);
});

test('an unquoted scalar that stands for text keeps its spelling', async () => {
  const { url, requests } = await loopback(() => ({}));
  const spec = `
openapi: 3.0
servers: [{ url: '${url}/{version}', variables: { version: { default: 1.10 } } }]
paths:
  /a:
    post:
      operationId: 007
      parameters:
        - { name: code, in: query, required: True, schema: { type: string, enum: [010, 1.10, 1e3, 7, true, TRUE], default: 010 } }
        - { name: size, in: query, schema: { type: number, enum: [010, 1.10], maximum: 1e3 } }
      requestBody: { content: { application/json: { schema: { properties: { 1.0: {} }, required: [1.0] } } } }`;
  const { find, call } = await api(spec, undefined, { baseUrl: undefined });
  expect(find('007').parameters).toMatchObject({
    required: ['code'],
    properties: {
      code: { enum: ['010', '1.10', '1e3', '7', 'true', 'TRUE'], default: '010' },
      size: { enum: [10, 1.1], maximum: 1000 },
      body: { properties: { '1.0': {} }, required: ['1.0'] },
    },
  });
  await call('007', { code: '010' });
  expect(requests[0].url).toBe('/1.10/a?code=010');
});

test('a document may be many files, and a fault names the one that has it', async () => {
  const files = {
    'api.yaml': `
openapi: 3.0.3
paths: { /pets: { $ref: paths/my%20pets.yml } }
components: { schemas: { $ref: schemas/index.yaml } }`,
    'paths/my pets.yml': `
post:
  parameters: [{ $ref: '../common.json#/limit' }]
  requestBody: { content: { application/json: { schema: { $ref: '../api.yaml#/components/schemas/Pet' } } } }`,
    'common.json':
      '{ "limit": { "name": "limit", "in": "query",\n"schema": { "$ref": "#/Count" } }, "Count": { "type": "integer" } }',
    'schemas/index.yaml': 'Pet: { $ref: ./Pet.yaml }',
    'schemas/Pet.yaml': 'properties: { mother: { $ref: Pet.yaml } }',
  };
  const { find } = await api(join(folderWith(files), 'api.yaml'));
  expect(find('post_pets').parameters).toMatchObject({
    properties: { limit: { $ref: '#/$defs/Count' }, body: { $ref: '#/$defs/Pet' } },
    $defs: { Count: { type: 'integer' }, Pet: { properties: { mother: { $ref: '#/$defs/Pet' } } } },
  });
  const broken = folderWith({ ...files, 'common.json': files['common.json'].replace('#/Count', '#/Gone') });
  await expect(api(join(broken, 'api.yaml'))).rejects.toThrow('common.json, line 2: $ref "#/Gone" leads to nothing');
});

test.each(['../outside.json', 'link.json', '.hidden/a.json', 'a.txt', 'gone.json'])('%s is not read', async ($ref) => {
  const parameter = '{ "name": "a", "in": "query" }';
  const folder = folderWith({
    'api/api.json': JSON.stringify(documentOf({ '/a': { get: { parameters: [{ $ref }] } } })),
    ...Object.fromEntries(['outside.json', 'api/.hidden/a.json', 'api/a.txt'].map((name) => [name, parameter])),
  });
  symlinkSync(join(folder, 'outside.json'), join(folder, 'api/link.json'));
  await expect(api(join(folder, 'api/api.json'))).rejects.toThrow('is outside this document');
});
