import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pythons, sharedRuntime } from '../support/backends.js';
import { harness } from '../support/executor.js';
import { api, documentOf } from '../support/openapi.js';

const { runtime } = await sharedRuntime(pythons[0]);
const [list, record] = [['a b', 'c,d'], { R: 1, G: 'x&y' }];
const withParameter = (path, parameter) =>
  documentOf({ [path]: { get: { operationId: 'op', parameters: [{ name: 'v', ...parameter }] } } });
const withBody = (type, media) =>
  documentOf({ '/x': { post: { operationId: 'op', requestBody: { content: { [type]: media } } } } });
const formOf = ({ body, headers }) => new Response(body, { headers }).formData();

test.each([
  ['path', {}, list, '/a%20b,c%2Cd'],
  ['path', {}, record, '/R,1,G,x%26y'],
  ['path', { explode: true }, record, '/R=1,G=x%26y'],
  ['path', { style: 'label' }, list, '/.a%20b,c%2Cd'],
  ['path', { style: 'label', explode: true }, list, '/.a%20b.c%2Cd'],
  ['path', { style: 'matrix' }, list, '/;v=a%20b,c%2Cd'],
  ['path', { style: 'matrix', explode: true }, record, '/;R=1;G=x%26y'],
  ['path', {}, 2n ** 63n - 1n, '/9223372036854775807'],
  ['query', {}, list, '/?v=a%20b&v=c%2Cd'],
  ['query', {}, record, '/?R=1&G=x%26y'],
  ['query', {}, false, '/?v=false'],
  ['query', {}, null, '/'],
  ['query', { explode: false }, list, '/?v=a%20b,c%2Cd'],
  ['query', { style: 'spaceDelimited' }, [1, 2], '/?v=1%202'],
  ['query', { style: 'pipeDelimited' }, [1, 2], '/?v=1%7C2'],
  ['query', { style: 'deepObject' }, { a: { b: [1] } }, '/?v%5Ba%5D%5Bb%5D%5B0%5D=1'],
  ['query', { allowReserved: true }, 'a/b:c&d=e#', '/?v=a/b:c%26d%3De%23'],
  ['query', { content: { 'application/json': {} } }, { a: 1 }, '/?v=%7B%22a%22%3A1%7D'],
])('a %s parameter with %j', async (place, style, v, url) => {
  const { sent } = await api(withParameter(place === 'path' ? '/{v}' : '/', { in: place, ...style }));
  expect((await sent('op', { v })).url).toBe(`/v1${url}`);
});

test('an empty list is refused where it would drop a required parameter', async () => {
  const { call, requests } = await api(withParameter('/', { in: 'query', required: true }));
  await expect(call('op', { v: [] })).rejects.toThrow('v is required, and an empty list would leave it out');
  expect(requests).toEqual([]);
});

test("a body with a discriminator may have its subtype's fields", async () => {
  const schema = { discriminator: { propertyName: 'kind' }, properties: { kind: {}, name: {} } };
  const { tools, requests } = await api(withBody('application/json', { schema }));
  await harness(runtime, tools).run('await tools.api__op(body={"kind": "Cat", "names": []})');
  expect(requests.map(({ body }) => String(body))).toEqual(['{"kind":"Cat","names":[]}']);
});

test('a value never leaves its segment', async () => {
  const { sent, requests } = await api(withParameter('/a/{v}/z', { in: 'path' }));
  for (const v of ['', '.', '..']) await expect(sent('op', { v })).rejects.toThrow('would name another path');
  expect(requests).toEqual([]);
  const unit = fc.constantFrom('/', '\\', '..', '%2e', '?', '#', ';', ' ', '\n', '{v}', '$&', 'é', '😀');
  const property = fc.asyncProperty(fc.string({ unit, minLength: 1 }), async (v) => {
    fc.pre(v !== '..');
    expect((await sent('op', { v })).url.split('/').map(decodeURIComponent)).toEqual(['', 'v1', 'a', v, 'z']);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test("a name in several places gives several arguments, and none replaces the host's headers", async () => {
  const places = ['cookie', 'header', 'query', 'path'].map((place) => ({ name: 'id', in: place }));
  const others = [
    { name: 'body', in: 'query' },
    { name: 'X-Key', in: 'header' },
    { name: 'session', in: 'cookie' },
    { name: 'Host', in: 'header' },
  ];
  const post = {
    operationId: 'op',
    parameters: [...places, ...others],
    requestBody: { content: { 'text/plain': {} } },
  };
  const headers = ({ name }) => ({ 'x-key': name, cookie: 'session=mine' });
  const { sent, find } = await api(documentOf({ '/{id}': { post } }), undefined, { headers });
  const args = {
    id: 1,
    id_query: 2,
    body_query: 3,
    id_header: [4, 5],
    'X-Key': 'no',
    id_cookie: '6; a=b',
    session: 'no',
    body: 'é',
  };
  expect(Object.keys(find('op').parameters.properties)).toEqual(Object.keys(args));
  expect(await sent('op', args)).toMatchObject({
    url: '/v1/1?id=2&body=3',
    headers: { id: '4,5', 'x-key': 'api__op', cookie: 'session=mine; id=6%3B%20a%3Db', 'content-type': 'text/plain' },
    body: Buffer.from('é'),
  });
  await expect(sent('op', { id: 1, id_header: 'a\r\nb: c' })).rejects.toThrow('The header id holds a line break');
});

test('a form is written field by field', async () => {
  const { sent } = await api(
    withBody('application/x-www-form-urlencoded', { encoding: { meta: { style: 'deepObject' } } }),
  );
  const form = await formOf(
    await sent('op', { body: { a: 'x+y &', tags: [1, 2], meta: { k: 'v' }, json: { k: 1 }, none: null } }),
  );
  expect([...form].map(String)).toEqual(['a,x+y &', 'tags,1', 'tags,2', 'meta[k],v', 'json,{"k":1}']);
});

test('a multipart body holds files, text as it is, and JSON', async () => {
  const properties = { files: { type: 'array', items: { type: 'string', contentMediaType: 'text/csv' } } };
  const { sent } = await api(withBody('multipart/form-data', { schema: { properties } }));
  const files = [Uint8Array.of(0, 255), { name: 'a"\r\n.csv', mimeType: 'text/csv', data: 'x,y' }];
  const form = await formOf(await sent('op', { body: { files, note: 'one\ntwo', meta: { k: 1 } } }));
  const [bytes, named] = form.getAll('files');
  expect([bytes.name, new Uint8Array(await bytes.arrayBuffer())]).toEqual(['files', files[0]]);
  expect([named.name, named.type, await named.text()]).toEqual(['a"\r\n.csv', 'text/csv', 'x,y']);
  expect([form.get('note'), form.get('meta')]).toEqual(['one\ntwo', '{"k":1}']);
});

test("Swagger 2's bodies, forms and lists", async () => {
  const listed = (name, place, collectionFormat) => ({
    name,
    in: place,
    type: 'array',
    items: { type: 'integer' },
    collectionFormat,
  });
  const pet = { $ref: '#/definitions/Pet' };
  const paths = {
    '/a': {
      get: {
        operationId: 'find',
        parameters: [listed('a', 'query'), listed('b', 'query', 'multi'), listed('c', 'query', 'tsv')],
      },
      put: {
        operationId: 'put',
        parameters: [{ name: 'pet', in: 'body', schema: pet }],
        responses: { 200: { schema: pet } },
      },
      post: { operationId: 'form', parameters: [listed('a', 'formData')] },
      patch: {
        operationId: 'upload',
        parameters: [{ name: 'file', in: 'formData', type: 'file' }, listed('a', 'formData')],
      },
    },
  };
  const definitions = { Pet: { type: 'object', 'x-nullable': true } };
  const { sent, find } = await api({ swagger: '2.0', paths, definitions });
  expect((await sent('find', { a: [1, 2], b: [3, 4], c: [5, 6] })).url).toBe('/v1/a?a=1,2&b=3&b=4&c=5%096');
  expect(await sent('put', { body: { a: 1 } })).toMatchObject({
    body: Buffer.from('{"a":1}'),
    headers: { 'content-type': 'application/json' },
  });
  expect(find('put').output).toEqual({ $ref: '#/$defs/Pet', $defs: { Pet: { type: 'object', nullable: true } } });
  expect(String((await sent('form', { body: { a: [1, 2] } })).body)).toBe('a=1,2');
  const form = await formOf(await sent('upload', { body: { file: 'text', a: [1, 2] } }));
  expect([await form.get('file').text(), form.get('a')]).toEqual(['text', '1,2']);
});

test.each(['application/x-www-form-urlencoded', 'multipart/form-data'])(
  'a PATCH of %s drops no field',
  async (type) => {
    const properties = { note: { type: ['string', 'null'] }, price: { type: 'number' }, tags: { type: 'array' } };
    const patch = {
      operationId: 'op',
      requestBody: { content: { [type]: { schema: { type: 'object', properties } } } },
    };
    const { tools, requests } = await api(documentOf({ '/x': { patch } }));
    const { run } = harness(runtime, tools, { config: { check: false } });
    await run('await tools.api__op(body={"note": None})');
    expect([...(await formOf(requests[0]))]).toEqual([['note', '']]);
    expect((await run('await tools.api__op(body={"price": None})')).text).toContain('$.body.price');
    expect((await run('await tools.api__op(body={"tags": []})')).text).toContain('body.tags is empty');
    expect(requests.length).toBe(1);
  },
);

test('a GET carries its body, through a redirect too', async () => {
  const get = { operationId: 'op', requestBody: { required: true, content: { 'application/json': {} } } };
  const moved = ({ url }, response) => url === '/v1/x' && response.writeHead(301, { location: '/y' }).end();
  const { sent, find } = await api(documentOf({ '/x': { get } }), moved);
  expect(find('op').parameters.required).toEqual(['body']);
  expect(await sent('op', { body: { q: 1 } })).toMatchObject({
    method: 'GET',
    url: '/y',
    body: Buffer.from('{"q":1}'),
  });
});
