import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ToolImage } from '../../src/index.js';
import { pick } from '../../src/testing/conformance/kit.js';
import { SMALL_PNG } from '../../src/testing/conformance/programs.js';
import { cpython, nodes, ownRuntime, pythons, sharedRuntime } from '../support/backends.js';
import { deferred, effectTool, readTool, untilCancelled } from '../support/executor.js';
import { refunds, replica, sqlite } from '../support/stores.js';
import { folderWith } from '../support/system.js';

// Each program leaves in `seen` something that would differ from one pass to the next.
const PROGRAMS = {
  'random numbers': [
    'import os, random, secrets, uuid\nseen = [random.random(), random.Random().random(), random.SystemRandom().random(), (os.urandom(4) + getattr(os, "getrandom", os.urandom)(4)).hex(), secrets.token_hex(), str(uuid.uuid4())]',
    'import c, { randomInt } from "node:crypto"; const seen = [Math.random(), crypto.randomUUID(), c.randomUUID(), c.randomBytes(4).toString("hex"), randomInt(1e9), [...crypto.getRandomValues(new Uint32Array(2))]]',
  ],
  'the clocks, however often they are read': [
    'import time\nfrom datetime import datetime, timezone\nspins, end = 0, time.monotonic() + 0.02\nwhile time.monotonic() < end: spins += 1\nseen = [spins, time.time(), time.time_ns(), time.perf_counter(), asyncio.get_running_loop().time(), str(datetime.now()), str(datetime.now(timezone.utc)), str(datetime.today()), time.strftime("%X")]',
    'let spins = 0; for (const end = performance.now() + 20; performance.now() < end; ) spins++; const seen = [spins, Date.now(), new Date().toISOString(), Date(), process.hrtime.bigint(), new Date() instanceof Date, performance.timeOrigin, performance.mark("a").startTime, performance.measure("b", "a").duration, performance.measure("c").duration, performance.measure("e", null, "a").duration, performance.measure("d", { start: 1 }).duration, Intl.DateTimeFormat("en", { fractionalSecondDigits: 3 }).format()]',
  ],
  "the times of scratch files in an archive, as in Excel's": [
    `import io, os, tarfile, tempfile, zipfile
with tempfile.NamedTemporaryFile() as file:
    os.utime(file.name, (0, 1e9 + hash((os.environ["TMPDIR"], 0)) % 10**8))
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive: archive.write(file.name, "a")
    with tarfile.open(fileobj=(tarred := io.BytesIO()), mode="w:gz") as archive: archive.add(file.name, "a")
seen = [zipped.getvalue().hex(), tarred.getvalue().hex()]`,
    'const seen = [require("zlib").gzipSync("a").toString("hex")]',
  ],
  'the sequence of a set': [
    'done, _ = await asyncio.wait([asyncio.create_task(tools.later(n=n)) for n in range(20)])\nseen = [list({f"name {n}" for n in range(20)}), [task.result() for task in done]]',
    'const seen = [...new Set("abc")]',
  ],
  'chains that finish out of sequence': [
    'seen = []\nasync def chain(n):\n    for step in range(3): seen.append(await tools.later(n=n))\nawait asyncio.gather(*map(chain, range(4)))',
    'const seen = []; await Promise.all([0, 1, 2, 3].map(async (n) => { for (let step = 0; step < 3; step++) seen.push(await tools.later({ n })) }))',
  ],
  'timers that race calls': [
    'seen = []\nfor n in range(12):\n    try: seen.append(await asyncio.wait_for(tools.later(n=n), 0.005))\n    except asyncio.TimeoutError: seen.append("late")',
    'const seen = []; for (let n = 0; n < 12; n++) seen.push(await Promise.race([tools.later({ n }), new Promise((resolve) => setTimeout(resolve, 5, "late"))]))',
  ],
  'timeouts that may be over as they begin': [
    'seen = []\nfor n in range(40):\n    try: seen.append(await asyncio.wait_for(tools.count(), 1.3**n / 1e7))\n    except asyncio.TimeoutError: seen.append("late")',
    'const seen = []; for (let n = 0; n < 40; n++) seen.push(await Promise.race([tools.count(), new Promise((resolve) => setTimeout(resolve, 0, "late"))]))',
  ],
  'deadlines that pass during a call': [
    'deadline = asyncio.create_task(asyncio.sleep(0.02))\nseen = []\nwhile not deadline.done(): seen.append(await tools.later(n=0))',
    `import { setTimeout as sleep } from "node:timers/promises";
const seen = [], signal = AbortSignal.timeout(20);
while (!signal.aborted) seen.push(await tools.later({ n: 0 }));
let isOver = false;
sleep(20, true, { signal: new AbortController().signal }).then((value) => (isOver = value));
while (!isOver) seen.push(await tools.later({ n: signal.reason.name }))`,
  ],
  'deadlines that pass after the reading that they guard': [
    undefined,
    `require("fs").writeFileSync("a", "text");
const read = () => require("fs/promises").readFile("a", { encoding: "utf8", signal: AbortSignal.timeout(300) }).catch(({ code }) => code);
const seen = [await read()];
await new Promise((resolve) => setTimeout(resolve, 310));
seen.push(await read(), await tools.slow())`,
  ],
  'ticks until a deadline': [
    undefined,
    `import { scheduler, setInterval } from "node:timers/promises";
const seen = [0, 0], [first, second] = [20, 40].map((ms) => AbortSignal.timeout(ms));
try { for await (const _ of setInterval(2, 0, { signal: first })) seen[0]++ } catch {}
for (; !second.aborted; await scheduler.wait(2)) seen[1]++`,
  ],
  'a ticker beside calls': [
    'seen = []\nasync def tick():\n    while True: seen.append(await asyncio.sleep(0.002, "tick"))\nticker = asyncio.create_task(tick())\nfor n in range(5): seen.append(await tools.later(n=n))\nticker.cancel()',
    'const seen = [], ticker = setInterval(() => seen.push("tick"), 2); for (let n = 0; n < 5; n++) seen.push(await tools.later({ n })); clearInterval(ticker)',
  ],
  'a 2 MB result, an image and 300 calls': [
    'seen = [len((await tools.big())["text"]), (await tools.big())["image"].width, sum([await tools.count() for _ in range(300)])]',
    'const seen = [(await tools.big()).text.length, (await tools.big()).image.width]; for (let n = 0; n < 300; n++) seen.push(await tools.count())',
  ],
};

describe.each([...pythons, nodes[0]])('$name', async (backend) => {
  const [first, second] = [await sharedRuntime(backend), await sharedRuntime(backend)];
  const broken = (tool) => ({ ...tool, execute: () => expect.unreachable('a recorded call was made again') });

  async function pauseAndResume(source, { tools = [], runtimes = [first, second], between, ...ctx } = {}) {
    const [location, { paid, refund }] = [await sqlite.create(), refunds()];
    const a = await replica(location, runtimes[0].runtime, [refund, ...tools], ctx);
    const b = await replica(location, runtimes[1].runtime, [refund, ...tools.map(broken)], ctx);
    const paused = await a.run(source);
    expect([paused.status, paused.text]).toEqual(['paused', '']);
    between?.();
    return {
      ...(await b.resume(paused)),
      paid,
      asked: paused.approvals[0].arguments,
    };
  }

  const cases = Object.entries(PROGRAMS).filter(([, source]) => pick(source, first.runtime.language));

  test.each(cases)('%s come out the same on a new runtime', async (_, source) => {
    let count = 0;
    const tools = [
      readTool('later', ({ n }) => new Promise((resolve) => setTimeout(resolve, Math.random() * 10, n))),
      readTool('slow', () => new Promise((resolve) => setTimeout(resolve, 310))),
      readTool('count', () => count++),
      readTool('big', () => ({
        text: 'x'.repeat(2 ** 21),
        image: new ToolImage({ mimeType: 'image/png', data: SMALL_PNG }),
      })),
    ];
    const { text, paid, asked } = await pauseAndResume(
      `${pick(source, first.runtime.language)}\nreturn await tools.refund({"seen": seen})`,
      { tools },
    );
    expect([text, paid]).toEqual(['ok', [asked]]);
  });

  test.runIf(backend === nodes[0] && 'Temporal' in globalThis)("so do Node 26's clock and timed ids", async () => {
    const { paid, asked } = await pauseAndResume(`const { Now } = Temporal, zone = "Asia/Tokyo";
const times = [Now.instant(), Now.zonedDateTimeISO(zone), Now.plainDateTimeISO(), Now.plainDateISO(zone), Now.plainTimeISO(zone)];
await tools.refund({ times: times.map(String), id: require("crypto").randomUUIDv7() })`);
    const [instant, zoned, local] = asked.times;
    expect(paid).toEqual([asked]);
    expect(zoned).toMatch(/\+09:00\[Asia\/Tokyo]$/);
    expect(asked.id).toMatch(/^[\da-f]{8}-[\da-f]{4}-7[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
    const madeAt = Number.parseInt(asked.id.slice(0, 13).replace('-', ''), 16);
    for (const time of [Date.parse(instant), Date.parse(local), madeAt])
      expect(Math.abs(time - Date.now())).toBeLessThan(600_000);
  });

  test('two runs draw different random numbers', async () => {
    const { run } = await replica(':memory:', first.runtime, []);
    const source = PROGRAMS['random numbers'].map((code) => `${code}\nreturn seen`);
    const [one, other] = [(await run(source)).run.value, (await run(source)).run.value];
    expect(new Set([...one, ...other].map(String)).size).toBe(12);
  });

  /** The two passes start in folders named a and b, which lets a program tell them apart. */
  function twoFolders() {
    const [root, names] = [folderWith({ 'a/file': '', 'b/file': '' }), ['a', 'b']];
    return { workingDirectory: () => join(root, names[0]), between: () => names.shift() };
  }

  test('recorded sleeps take no time', async () => {
    const source = [
      'import os, time\nlong = 3600 if os.getcwd()[-1] == "b" else 0.001\ntime.sleep(long)\nawait asyncio.sleep(long)\nawait tools.refund()\nreturn await asyncio.sleep(0.01, True)',
      'const long = process.cwd().at(-1) === "b" ? 3.6e6 : 1; await new Promise((resolve) => setTimeout(resolve, long)); await require("timers/promises").setTimeout(long); await tools.refund(); return await require("timers/promises").setTimeout(20, true)',
    ];
    expect((await pauseAndResume(source, twoFolders())).run.value).toBe(true);
  });

  test('a call that lost a race is not made again', async () => {
    const slow = readTool('slow', (_, { signal }) => untilCancelled(signal));
    const source = [
      'tasks = [asyncio.create_task(call) for call in (tools.slow(), tools.fast())]\ndone, _ = await asyncio.wait(tasks, return_when="FIRST_COMPLETED")\ntasks[0].cancel()\nreturn await tools.refund(won=done.pop().result())',
      'return await tools.refund({ won: await Promise.race([tools.later(), tools.fast()]) })',
    ];
    const met = deferred();
    const tools = [
      slow,
      readTool('later', () => met.promise),
      readTool('fast', () => setImmediate(met.resolve) && 'fast'),
    ];
    expect(await pauseAndResume(source, { tools })).toMatchObject({ text: 'ok', paid: [{ won: 'fast' }] });
  });

  test.each([
    ['calls with other arguments', 'await tools.refund({"to": who})'],
    [
      'ends early',
      ['if who == "b": return 1\nawait tools.refund()', 'if (who === "b") return 1; await tools.refund()'],
    ],
    [
      'adds an effect',
      [
        'await asyncio.gather(*[tools.send(n=2) for _ in who if who == "b"], tools.refund())',
        'if (who === "b") tools.send({ n: 2 }); await tools.refund()',
      ],
    ],
  ])('a program that %s the second time dispatches nothing, and its effects are listed', async (_, ending) => {
    const source = ['import os\nwho = os.getcwd()[-1]', 'const who = process.cwd().at(-1)'].map(
      (code, index) => `${code}\nawait tools.send({"n": 1})\n${[ending].flat()[index] ?? ending}`,
    );
    const { run, text, paid } = await pauseAndResume(source, {
      tools: [effectTool('send', () => 1)],
      ...twoFolders(),
    });
    expect([run.failure, paid]).toEqual([{ kind: 'diverged', message: expect.stringContaining('other calls') }, []]);
    expect(text).toMatch(/1: send\({"n":1}\)\n- Never started/);
  });

  test.skipIf(backend.options.backend === 'pyodide')('an initializer reads the same time', async () => {
    const runtimes = [await ownRuntime(backend), await ownRuntime(backend)];
    const source = ['import time\nat = time.perf_counter()', 'const at = performance.now()'];
    for (const { runtime } of runtimes) runtime.registerEnvironmentInitializer(pick(source, runtime.language));
    const { text, paid, asked } = await pauseAndResume('return await tools.refund({"at": at})', { runtimes });
    expect([text, paid]).toEqual(['ok', [asked]]);
  });

  test.runIf(backend === cpython)('threads that read side by side get their own results', async () => {
    const source =
      'from concurrent.futures import ThreadPoolExecutor\nwith ThreadPoolExecutor(4) as pool: seen = list(pool.map(lambda n: asyncio.run(tools.echo(n=n)), range(12)))\nawait asyncio.sleep(0.001)\nreturn await tools.refund(seen=seen)';
    const { text, paid, asked } = await pauseAndResume(source, { tools: [readTool('echo', ({ n }) => n)] });
    expect([text, paid]).toEqual(['ok', [asked]]);
  });

  test.runIf(backend === cpython && process.env.POLYPTC_TEST_NUMPY).each([[[]], [['numpy.random']]])(
    "NumPy's seeds come out the same, with a preload of %j",
    async (preload) => {
      const options = { pythonBin: process.env.POLYPTC_TEST_NUMPY, preload };
      const runtimes = [await ownRuntime(backend, options), await ownRuntime(backend, options)];
      const source =
        'import numpy as np\nreturn await tools.refund(seen=[np.random.rand(), np.random.default_rng().random()])';
      expect((await pauseAndResume(source, { runtimes })).text).toBe('ok');
    },
  );
});
