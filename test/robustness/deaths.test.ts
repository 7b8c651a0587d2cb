import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { ToolImage } from '../../src/index.js';
import { SMALL_PNG } from '../../src/testing/conformance/programs.js';
import { backends, ownRuntime, quick } from '../support/backends.js';
import { descendants, folderWith, isRunning, library, parentOf, untilGone } from '../support/system.js';

const canMount = !(await execa('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', '/tmp'], { reject: false })).failed;

describe.runIf(process.platform === 'linux').each(quick(backends))('$name', (backend) => {
  const python = backend.options.backend === 'pyodide' ? '__import__("js").process.pid' : '__import__("os").getpid()';
  const CALL = [`print("before")\nawait tools.act(${python})`, 'console.log("before"); await tools.act(process.pid)'];
  const never = () => new Promise(() => {});

  test('a worker that is killed in a call is worker-exit, and the next run works', async () => {
    const { run } = await ownRuntime(backend);
    const act = (pid) => process.kill(pid, 'SIGKILL') && never();
    expect(await run(CALL, { tools: { act } })).toMatchObject({
      logs: ['before'],
      error: { kind: 'worker-exit', message: expect.stringContaining('SIGKILL') },
    });
    expect((await run('return 1')).value).toBe(1);
  });

  test('a spare that is killed while idle costs no run', async () => {
    const earlier = descendants(process.pid);
    const { run } = await ownRuntime(backend);
    const isReaper = (pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('reaper');
    const spares = descendants(process.pid).filter(
      (pid) => !earlier.includes(pid) && descendants(pid).length === 0 && !isReaper(pid),
    );
    expect(spares).toHaveLength(1);
    process.kill(spares[0], 'SIGKILL');
    expect(await run('return 1')).toMatchObject({ value: 1 });
  });

  test.skipIf(backend.portable)('a parent that is killed takes its workers along, and is replaced', async () => {
    const { run } = await ownRuntime(backend);
    let workers;
    const act = (pid) => {
      workers = descendants(parentOf(pid));
      process.kill(parentOf(pid), 'SIGKILL');
      return never();
    };
    expect((await run(CALL, { tools: { act } })).error.kind).toBe('worker-exit');
    await untilGone(workers);
    expect(await run('return 1')).toMatchObject({ value: 1, sandbox: { enforcement: 'full' } });
  });

  test('a burst queues under the bound on live workers, and can be cancelled while it waits', async () => {
    const { run } = await ownRuntime(backend, { maxWorkers: 2 });
    const caller = new AbortController();
    const pids = [];
    const act = (pid) => {
      if (pids.push(pid) === 2) setImmediate(() => caller.abort());
      return never();
    };
    const results = await Promise.all(
      Array.from({ length: 1000 }, () => run(CALL, { tools: { act }, signal: caller.signal })),
    );
    expect(new Set(results.map(({ error }) => error.kind))).toEqual(new Set(['abort']));
    expect([pids.length, pids.filter(isRunning)]).toEqual([2, []]);
  });

  test("an owner cannot read another's images, which go with their environment", async () => {
    const { run, runtime } = await ownRuntime(backend, { retainState: true });
    const [first, second] = [{}, {}];
    const tools = { shot: () => new ToolImage({ mimeType: 'image/png', data: SMALL_PNG }) };
    const { value: path } = await run('return (await tools.shot()).path', { tools, stateOwner: first });
    const read = [`return len(open("${path}", "rb").read())`, `return require("fs").readFileSync("${path}").length`];
    expect((await run(read, { stateOwner: first })).value).toBe(Buffer.from(SMALL_PNG, 'base64').length);
    expect((await run(read, { stateOwner: second })).sandbox.denied).toBe(true);
    await runtime.release(first);
    expect(() => readFileSync(path)).toThrow(/ENOENT/);
  });

  test('runs go on after a cleaner has taken the temporary folder', async () => {
    const { run } = await ownRuntime(backend);
    const { value: home } = await run(['import os\nreturn os.getcwd()', 'return process.cwd()']);
    const root = dirname(dirname(home));
    chmodSync(root, 0o700);
    await expect.poll(() => readdirSync(root).filter((name) => name !== basename(dirname(home)))).toHaveLength(1);
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    for (let turn = 0; turn < 3; turn++) {
      expect(
        await run(['return open("a", "w").write("x")', 'require("fs").writeFileSync("a", "x"); return 1']),
      ).toMatchObject({ value: 1 });
    }
  });

  test.runIf(canMount)('a full temporary folder fails a run with the cause, and the host goes on', async () => {
    const TMPDIR = folderWith();
    const script = `import { createRuntime } from '${library}'; import fs from 'node:fs';
      const runtime = await createRuntime(${JSON.stringify(backend.options)});
      const run = () => runtime.run(runtime.resolve({ program: 'return 1', bindings: [], sandboxPolicy: { mode: 'workspace-write' } }));
      fs.mkdirSync('${TMPDIR}/filler');
      try { for (let n = 0; ; n++) fs.writeFileSync('${TMPDIR}/filler/' + n, '') } catch {}
      const { error } = await run();
      fs.rmSync('${TMPDIR}/filler', { recursive: true });
      console.log(error.kind, error.message, (await run()).value);`;
    const mountThenRun = 'mount -t tmpfs -o nr_inodes=40 none "$TMPDIR" && exec "$@"';
    const { stdout } = await execa(
      'unshare',
      ['-rm', 'sh', '-c', mountThenRun, 'sh', process.execPath, '--input-type=module', '-e', script],
      { env: { TMPDIR } },
    );
    expect(stdout).toMatch(/^worker-exit .*no space left.* 1$/);
  });
});
