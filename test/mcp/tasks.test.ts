import { expect, test } from 'vitest';
import { pythons, sharedRuntime } from '../support/backends.js';
import { deferred } from '../support/executor.js';
import { connected, httpServer, listed, text } from '../support/mcp.js';

const { runtime } = await sharedRuntime(pythons[0]);
const task = {
  taskId: 't1',
  createdAt: '2030-01-01T00:00:00Z',
  lastUpdatedAt: '2030-01-01T00:00:00Z',
  ttlMs: null,
  pollIntervalMs: 1,
};
const complete = (result) => ({ resultType: 'complete', ttlMs: 0, cacheScope: 'private', ...result });
const done = (result) => ({ status: 'completed', result });

/** A 2026 server whose one tool is a task. Each poll gets the next state, or the last again. A function answers by itself. */
async function taskServer(states, options) {
  const cancelled = deferred();
  const server = await httpServer({
    'server/discover': () =>
      complete({
        supportedVersions: ['2026-07-28'],
        capabilities: { tools: {}, extensions: { 'io.modelcontextprotocol/tasks': {} } },
      }),
    'tools/list': () => complete({ tools: [listed('slow')] }),
    'tools/call': () => ({ resultType: 'task', ...task, status: 'working' }),
    'tasks/get'(_, { response }) {
      const state = states.length > 1 ? states.shift() : states[0];
      return complete({ ...task, ...(typeof state === 'function' ? state(response) : state) });
    },
    'tasks/update': () => complete(),
    'tasks/cancel': () => cancelled.resolve() ?? complete(),
  });
  const { run } = await connected(runtime, { web: { url: server.url } }, options);
  return { ...server, cancelled: cancelled.promise, call: (request) => run('return await tools.web__slow()', request) };
}

test('a task is polled to its result, and its question is asked once', async () => {
  const params = { message: 'Who?', requestedSchema: { type: 'object', properties: {} } };
  const asking = { status: 'input_required', inputRequests: { who: { method: 'elicitation/create', params } } };
  const states = [{ status: 'working' }, asking, asking, done({ content: [text('{"id":9007199254740993}')] })];
  const { call, asked } = await taskServer(states, {
    onElicit: () => ({ action: 'accept', content: { name: 'Ada' } }),
  });
  expect((await call()).text).toBe('{"id":9007199254740993}');
  expect(asked('tasks/update').map((each) => each.params.inputResponses)).toEqual([
    { who: { action: 'accept', content: { name: 'Ada' } } },
  ]);
});

test.each([
  [{ status: 'failed', error: { code: -32603, message: 'out of ink' } }, /ended as failed. out of ink/],
  [{ status: 'cancelled', statusMessage: 'by an operator' }, /ended as cancelled. by an operator/],
  [done({ isError: true, content: [text('no such page')] }), /no such page/],
  [(response) => response.writeHead(404).end(), /could not be followed.*Outcome unknown/s],
])('a task that does not succeed says why, and is not started again: %$', async (state, message) => {
  const { call, asked } = await taskServer([state]);
  expect([(await call()).text, asked('tools/call').length]).toEqual([expect.stringMatching(message), 1]);
});

test('a task outlasts polls that fail', async () => {
  const faults = [(response) => response.writeHead(503).end(), (response) => response.writeHead(200).destroy()];
  const { call, asked } = await taskServer([
    faults[0],
    { status: 'working' },
    faults[1],
    done({ content: [text('done')] }),
  ]);
  expect([(await call()).text, asked('tasks/cancel').length]).toEqual(['done', 0]);
});

test('a task is cancelled with its program', async () => {
  const caller = new AbortController();
  const { call, cancelled, asked } = await taskServer([() => caller.abort() ?? { status: 'working' }]);
  await Promise.all([call({ signal: caller.signal }), cancelled]);
  expect(asked('tasks/cancel')[0].params.taskId).toBe('t1');
});
