import { describe, expect, test } from 'vitest';
import { backends, sharedRuntime } from '../support/backends.js';

const PRELUDE = `T = asyncio.create_task
async def fetch():
    await tools.echo()
    return (await tools.hang())["name"]
async def buy():
    await tools.hang()
    await tools.pay()
async def poll():
    while True: await tools.hang()
async def race(loser):
    loser = asyncio.ensure_future(loser)
    for _ in range(3): await tools.echo()
    await asyncio.wait([T(tools.echo()), loser], return_when=asyncio.FIRST_COMPLETED)
    return loser
`;

// Each has the tasks that the note names, if there is one.
const CASES = [
  ['a call that lost a race', 'await race(tools.hang())'],
  ['a sleep that lost a race', 'await race(asyncio.sleep(600))'],
  ['a loser in its last await', 'await race(fetch())'],
  ['a loser under wait_for', 'await race(asyncio.wait_for(fetch(), 600))'],
  ['a gather that lost', 'await race(asyncio.gather(fetch(), tools.hang()))'],
  [
    'a loser of as_completed',
    'for first in asyncio.as_completed([tools.echo(), tools.hang()]):\n    await first\n    break',
  ],
  ['a call that outlasts a wait', 'await asyncio.wait([T(tools.hang())], timeout=0.01)'],
  ['a cancelled loser', '(await race(buy())).cancel()'],
  ['a cancelled gather', '(await race(asyncio.gather(buy(), poll()))).cancel()'],
  ['a task cancelled before it starts', 'T(buy()).cancel()'],
  ['a loser that would go on to pay', 'await race(buy())', 'buy'],
  ['a loser that loops', 'await race(poll())', 'poll'],
  ['a task beside a race', 'task = T(fetch())\nawait race(tools.hang())', 'fetch'],
  ['a task beside a cancelled one', 'a, b = T(buy()), T(poll())\nawait tools.echo()\nb.cancel()', 'buy'],
  ['a mere mention of cancel and wait', 'cancel = wait = 1\nprint(cancel, wait)\ntask = T(buy())', 'buy'],
  [
    'a cancelled task whose clean-up has not finished',
    'async def stubborn():\n    try: await tools.hang()\n    finally: await asyncio.sleep(600); await tools.pay()\n(await race(stubborn())).cancel()',
    'stubborn',
  ],
];

describe.each(backends.filter(({ options }) => options.language === 'python'))('$name', async (backend) => {
  const { run } = await sharedRuntime(backend, { retainState: true });
  const tools = { hang: () => new Promise(() => {}), pay: () => null };

  describe.each([['retained', {}], ...(backend.name === 'cpython' ? [['fresh', undefined]] : [])])(
    '%s',
    (_, stateOwner) => {
      test.each(CASES)('%s', async (_, code, ...[names]) => {
        const { error, notes } = await run(`${PRELUDE}${code}\nreturn 1`, { stateOwner, tools });
        const note = `Note: the program ended before ${names} finished. Await every task.`;
        expect({ error, notes }).toEqual(typeof names === 'string' ? { notes: [note] } : {});
      });

      test('a task cancelled on the last line still cleans up', async () => {
        const code =
          'async def job():\n    try: await tools.hang()\n    finally: print("released")\n(await race(job())).cancel()\nreturn 1';
        expect((await run(PRELUDE + code, { stateOwner, tools })).logs).toEqual(['released']);
      });
    },
  );
});
