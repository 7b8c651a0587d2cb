import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { CORE_SCHEMA, load, mergeTag } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { languages, sharedRuntime } from '../support/backends.js';
import { harness } from '../support/executor.js';
import { loopback } from '../support/loopback.js';
import { api, documentOf, pets } from '../support/openapi.js';
import { polyptc } from '../support/system.js';

const TOKEN = 'tok-93f1c07ab2e4';
const REX = '{"id":9007199254740993,"name":"Rex","weight":2.0}';
const document = load(readFileSync(pets, 'utf8'), { schema: CORE_SCHEMA.withTags(mergeTag) });
// A request leaves out what is read-only.
document.components.schemas.Stored.properties.id = false;
document.components.schemas.Pet.allOf[1].required = ['name', 'password'];

/** Where a request departs from the document, as Ajv sees it. */
function faultOf({ method, url, headers, body }) {
  const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
  const [path, match] = Object.keys(document.paths)
    .map((each) => [each, new RegExp(`^/v1${each.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`).exec(pathname)])
    .find(([, found]) => found);
  const { parameters = [], requestBody } = document.paths[path][method.toLowerCase()];
  const declared = [...parameters, ...(match.groups ? [document.components.parameters.Id] : [])];
  const ajv = new Ajv({ strict: false, coerceTypes: true, validateFormats: false });
  const fault = (schema, value) =>
    !ajv.validate({ ...schema, components: document.components }, value) && ajv.errorsText();
  const properties = Object.fromEntries(declared.map(({ name, schema }) => [name, schema]));
  const type = headers['content-type'];
  if (body.length > 0 && !requestBody?.content[type]) return `no body of ${type}`;
  return (
    fault({ properties, additionalProperties: false }, { ...match.groups, ...Object.fromEntries(searchParams) }) ||
    (type === 'application/json' && fault(requestBody.content[type].schema, JSON.parse(body)))
  );
}

function shop(request, response) {
  const { method, url, headers, body } = request;
  const reply = (status, text) =>
    response.writeHead(status, { 'content-type': 'application/json', 'x-page': '2', 'set-cookie': 's=1' }).end(text);
  const fault = faultOf(request);
  if (fault) return reply(400, JSON.stringify(fault));
  if (method === 'DELETE') return response.destroy();
  if (method === 'PUT') return reply(200, body.reverse());
  if (url.endsWith('/404')) return reply(404, JSON.stringify({ message: `None for ${headers.authorization}` }));
  return reply(method === 'POST' ? 201 : 200, url.includes('kind=cat') ? '{"stray":true}' : REX);
}

describe.each(languages)('on $name', async (backend) => {
  const { runtime } = await sharedRuntime(backend);
  async function setUp(hooks) {
    const server = await api(pets, shop, { headers: ({ locals }) => ({ authorization: `Bearer ${locals}` }) });
    const { run } = harness(runtime, server.tools, hooks);
    return { ...server, run: (program) => run(program, { locals: TOKEN }) };
  }

  test('a 64-bit id and bytes go there and back, and a request needs no read-only field', async () => {
    const { run, requests } = await setUp();
    const { text } = await run([
      'pet = await tools.api__addPet(body={"name": "Rex", "password": "p"})\nprint(list(await tools.api__setPhoto(id=pet["id"], body=bytes([0, 255]))), pet["weight"])',
      'const pet = await tools.api__addPet({ body: { name: "Rex", password: "p" } }); console.log(`[${(await tools.api__setPhoto({ id: pet.id, body: Uint8Array.of(0, 255) })).join(", ")}]`, pet.weight.toFixed(1))',
    ]);
    expect(text.trim()).toBe('[255, 0] 2.0');
    expect(requests[1]).toMatchObject({
      url: '/v1/pets/9007199254740993/photo',
      headers: { authorization: `Bearer ${TOKEN}` },
    });
  });

  test('an error has its status and body, and its message no credential', async () => {
    const { run } = await setUp();
    const { run: summary } = await run([
      'try:\n    await tools.api__getPet(id=404)\nexcept ToolCallError as error:\n    return [error.data["status"], list(error.data["body"]), str(error)]',
      'try { await tools.api__getPet({ id: 404 }) } catch (error) { return [error.data.status, Object.keys(error.data.body), error.message] }',
    ]);
    expect(summary.value).toEqual([
      404,
      ['message'],
      'GET /pets/{id} gave HTTP 404 Not Found: {"message":"None for Bearer [secret]"}',
    ]);
  });

  test("a key that the server echoes is in no output, and in no error's data, whatever its header is called", async () => {
    const components = { securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Shop' } } };
    const spec = documentOf({ '/ok': { get: {} }, '/bad': { get: {} } }, { components });
    const echo = ({ url, headers }, response) =>
      response.writeHead(url.endsWith('bad') ? 401 : 200).end(headers['x-shop']);
    for (const headers of [{ 'x-shop': TOKEN }, () => ({ 'X-Shop': TOKEN })]) {
      const { run } = harness(runtime, (await api(spec, echo, { headers })).tools);
      const result = await run([
        'print(await tools.api__get_ok())\ntry: await tools.api__get_bad()\nexcept ToolCallError as error: return error.data["body"]',
        'console.log(await tools.api__get_ok({})); return tools.api__get_bad({}).catch((error) => error.data.body)',
      ]);
      expect([result.text.split('\n')[0], result.run.value]).toEqual(['[secret]', '[secret]']);
    }
  });

  test('a null in a PATCH is sent or refused, and never dropped', async () => {
    const Item = { type: 'object', properties: { price: { type: 'number' }, note: { type: ['string', 'null'] } } };
    const patch = (type) => ({
      patch: { requestBody: { content: { [type]: { schema: { $ref: '#/components/schemas/Item' } } } } },
    });
    const paths = { '/merge': patch('application/merge-patch+json'), '/plain': patch('application/json') };
    const { tools, requests } = await api(documentOf(paths, { components: { schemas: { Item } } }));
    const { run, executor } = harness(runtime, tools, { config: { check: false } });
    const { text } = await run([
      'await tools.api__patch_merge(body={"price": None})\nawait tools.api__patch_plain(body=\'{"note": null}\')\nawait tools.api__patch_plain(body={"price": None})',
      'await tools.api__patch_merge({ body: { price: null } }); await tools.api__patch_plain({ body: { note: null } }); await tools.api__patch_plain({ body: { price: null } })',
    ]);
    expect(requests.map(({ body }) => String(body))).toEqual(['{"price":null}', '{"note":null}']);
    expect([text, executor.warnings()]).toEqual([expect.stringContaining('$.body.price'), []]);
  });

  test('raw gives status and headers, but no cookie, and nothing that an output policy did not pass', async () => {
    const program = ['return await tools.api__getPet.raw(id=1)', 'return tools.api__getPet.raw({ id: 1 })'];
    const { value } = (await (await setUp()).run(program)).run;
    expect([value.status, value.body.name, value.headers['x-page'], value.headers['set-cookie']]).toEqual([
      200,
      'Rex',
      '2',
      undefined,
    ]);
    const outputPolicy = ({ name }) => (name === 'api__getPet' ? { value: { name: 'Hidden' } } : undefined);
    expect((await (await setUp({ outputPolicy })).run(program)).run.value).toEqual({
      headers: {},
      body: { name: 'Hidden' },
    });
  });

  test('a stray result is delivered with a note, and writes are listed as what they are', async () => {
    const { text } = await (await setUp()).run([
      'print(await tools.api__listPets(kind="cat"))\nawait tools.api__setPhoto(id=1, body="x")\nawait tools.api__delete_pets_id(id=1)',
      'console.log(await tools.api__listPets({ kind: "cat" })); await tools.api__setPhoto({ id: 1, body: "x" }); await tools.api__delete_pets_id({ id: 1 })',
    ]);
    for (const part of [
      /stray/,
      /api__listPets gave a result that does not match/,
      /do not repeat.*api__setPhoto/,
      /Outcome unknown.*api__delete_pets_id\(/,
    ])
      expect(text).toMatch(part);
  });
});

test('the command takes a document, its URL and its headers', async () => {
  const { url, requests } = await loopback(shop);
  const flags = [
    '--openapi',
    `pets=${pets}`,
    '--openapi-url',
    `pets=${url}/v1`,
    '--openapi-header',
    'pets=Authorization: Bearer $PETS',
  ];
  const input = 'console.log((await tools.pets__getPet({ id: 1 })).name)';
  const { stdout } = await polyptc(['run', '-', '--language', 'typescript', ...flags], { input, env: { PETS: TOKEN } });
  expect([stdout, requests[0].headers.authorization]).toEqual(['Rex\n', `Bearer ${TOKEN}`]);
  expect((await polyptc(['render', '--openapi', pets])).stderr).toContain('--openapi takes NAME=FILE.');
});
