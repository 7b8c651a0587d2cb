import { describe, expect, test } from 'vitest';
import { languages, sharedRuntime } from '../support/backends.js';
import { errorOf, harness, tool } from '../support/executor.js';

const unreadable = new Proxy({}, { get: () => expect.unreachable('read') });
const throwing = (value) => () => {
  throw value;
};

describe.each(languages)('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend);

  test.each([
    ['throws a string', throwing('plain'), /^plain$/],
    ['throws undefined', throwing(undefined), /^undefined$/],
    ['throws an object', throwing({ status: 7 }), /status: 7/],
    ['throws what cannot be read', throwing(unreadable), /cannot be read/],
    [
      'returns a getter that throws',
      () => Object.defineProperty({}, 'a', { enumerable: true, get: throwing(new Error('boom')) }),
      /fault is in the tool/,
    ],
    ['returns what cannot be read', () => ({ a: unreadable }), /result is invalid/],
  ])('a tool that %s fails its own call, and logs it once', async (_, execute, message) => {
    const { run, events } = harness(runtime, [tool('odd', execute)]);
    const { isError, text } = await run(errorOf('tools.odd({"list": [1]})'));
    expect([isError, text]).toEqual([false, expect.stringMatching(message)]);
    expect(events).toMatchObject([{ type: 'start' }, { type: 'settle', isError: true, arguments: { list: [1] } }]);
  });
});
