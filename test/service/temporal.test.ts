// POLYPTC_TEST_TEMPORAL is the path of the `temporal` command.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa, execaNode } from 'execa';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { unpackValue } from '../../src/core/json/pack.js';
import { languages, ownRuntime } from '../support/backends.js';
import { replica, stores } from '../support/stores.js';
import { folderWith, root } from '../support/system.js';

const temporal = process.env.POLYPTC_TEST_TEMPORAL;
const PATIENTLY = { timeout: 60_000 };
let address, client, codePath;

describe.skipIf(!temporal)('on a real Temporal server', () => {
  let server, folder;

  beforeAll(async () => {
    const { Client, Connection } = await import('@temporalio/client');
    const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    const { port } = probe.address();
    await once(probe.close(), 'close');
    address = `127.0.0.1:${port}`;
    server = execa(temporal, ['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', String(port)], {
      env: { TEMPORAL_VERSION_CHECK_DISABLED: '1' },
      reject: false,
    });
    folder = mkdtempSync(join(tmpdir(), 'test-'));
    codePath = join(folder, 'workflows.js');
    const workflowsPath = join(root, 'examples/temporal/workflows.js');
    writeFileSync(codePath, (await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') })).code);
    client = new Client({ connection: await Connection.connect({ address, connectTimeout: '60s' }) });
  });

  afterAll(async () => {
    await client?.connection.close();
    server.kill();
    await server;
    rmSync(folder, { recursive: true });
  });

  test('a workflow pauses, gets its decisions by update, and finishes on another worker', async () => {
    const { worker, start, made, textOf } = await cluster();
    const first = worker();
    const handle = await start(
      'seen = await tools.pay()\nprint(await asyncio.gather(*[tools.refund(why=seen, n=n) for n in (1, 2)]))',
    );
    await expect.poll(() => handle.query('approvals'), PATIENTLY).toHaveLength(2);
    const [one, two] = await handle.query('approvals');
    first.kill('SIGTERM');
    expect((await first).exitCode).toBe(0);

    worker();
    const decide = (decisions) =>
      handle.executeUpdate('decide', { args: [decisions] }).catch(({ cause }) => cause.message);
    expect(await decide({ other: true })).toContain('No call waits for the approval other');
    expect(await decide({ [one.id]: 'yes' })).toContain('must be true, false or');
    await decide({ [one.id]: true });
    await decide({ [one.id]: false, [two.id]: true });
    expect(await textOf(handle)).toBe("['refund gave SECRET', 'refund gave SECRET']");
    expect(made.map(({ by, name, locals }) => [by, name, locals])).toEqual([
      [1, 'pay', 'token of a'],
      [2, 'refund', 'token of a'],
      [2, 'refund', 'token of a'],
    ]);
    const history = JSON.stringify(await handle.fetchHistory(), (key, value) =>
      key === 'data' ? Buffer.from(value, 'base64').toString() : value,
    );
    expect(history).toContain('tools.pay');
    expect(history).not.toMatch(/SECRET|token of/);
  });

  test.each(['SIGKILL', 'SIGTERM'])('after %s, the batch is finished with nobody asking again', async (signal) => {
    const { worker, start, made, textOf, store } = await cluster();
    const first = worker({ HANGS: '1' });
    const handle = await start(
      'await tools.pay(n=1)\nawait tools.pay(n=2)\nawait tools.look()\nprint(await tools.pay(n=3))',
      { id: 'b' },
    );
    await expect.poll(() => made.at(-1)?.name, PATIENTLY).toBe('look');
    // The end of the last payment is stored just after it, and a call that is not known to have ended is not repeated.
    const ends = async () =>
      (await store.pages({ agent: 'a', id: 'b' })).flatMap(unpackValue).filter(({ kind }) => kind === 'ended');
    await expect.poll(ends, PATIENTLY).toHaveLength(2);
    first.kill(signal);
    worker();
    expect(await textOf(handle)).toBe('pay gave SECRET');
    expect(made.filter(({ name }) => name === 'pay').map(({ by, args }) => [by, args.n])).toEqual([
      [1, 1],
      [1, 2],
      [2, 3],
    ]);
  });

  test('cancelling the workflow ends its running batch, which a failure of locals does not', async () => {
    const { worker, start, made, store } = await cluster();
    worker({ HANGS: '1', LOCALS_FAIL: '1' });
    const activity = { retry: { initialInterval: '10ms' } };
    const handle = await start('await tools.look()\nawait tools.pay()', { id: 'b', activity });
    await expect.poll(() => made.length, PATIENTLY).toBe(1);
    await handle.cancel();
    await expect(handle.result()).rejects.toThrow('cancelled');
    expect([(await store.read({ agent: 'a', id: 'b' })).status, made.length]).toEqual(['done', 1]);
  });

  test('a pause that nobody answers is denied by a timer, and a bad request is not retried', async () => {
    const { worker, start, made, textOf } = await cluster();
    worker();
    expect(await textOf(await start('await tools.refund()', { pauseTimeoutMs: 100 }))).toContain('the request expired');
    expect(made).toEqual([]);
    const failure = await (await start('', { calls: 'none' })).result().catch((error) => error);
    expect(failure.cause.cause.message).toContain('execute needs calls');
  });

  test('the example works', async () => {
    const options = { cwd: folderWith(), env: { TEMPORAL_ADDRESS: address } };
    const worker = execaNode(join(root, 'examples/temporal/worker.js'), { ...options, reject: false, ipc: false });
    onTestFinished(() => void worker.kill('SIGKILL'));
    const { stdout } = await execa(process.execPath, [join(root, 'examples/temporal/client.js')], options);
    expect(stdout).toContain('Paid 250 EUR for order 2');
    worker.kill();
    expect((await worker).exitCode).toBe(0);
  });
});

/** A store and a task queue. `made` lists the calls of all workers, which are numbered as they are started. */
async function cluster() {
  const [location, taskQueue, made] = [await stores.at(-1).create(), randomUUID(), []];
  const { resume, store } = await replica(location, (await ownRuntime(languages[0])).runtime, []);
  let workers = 0;
  return {
    made,
    store,
    worker(env) {
      const by = ++workers;
      const script = join(root, 'test/support/temporal-worker.js');
      const worker = execaNode(script, [address, taskQueue, location, codePath], {
        env,
        reject: false,
        stderr: 'inherit',
      });
      worker.on('message', (call) => made.push({ by, ...call }));
      onTestFinished(() => worker.kill('SIGKILL') && worker.then(() => {}));
      return worker;
    },
    start(code, extra) {
      const args = [{ agent: 'a', calls: [{ id: 'c', name: 'run_code', arguments: { code } }], ...extra }];
      return client.workflow.start('runBatch', { taskQueue, workflowId: randomUUID(), args });
    },
    textOf: async (handle) => (await resume(await handle.result())).text,
  };
}
