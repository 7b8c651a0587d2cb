import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { pick } from '../../src/testing/conformance/kit.js';
import { backends, ownRuntime, quick, sharedRuntime } from '../support/backends.js';
import { descendants, folderWith, library, untilGone } from '../support/system.js';

const linux = process.platform === 'linux';

describe.each(quick(backends))('$name', async (backend) => {
  const { run, runtime } = await sharedRuntime(backend);
  // Pyodide has no sockets or processes of its own, whatever the policy allows.
  const native = runtime.backend !== 'pyodide';
  const host = (body, env) => {
    const script = `import { createRuntime } from '${library}';
      const runtime = await createRuntime(${JSON.stringify(backend.options)});
      const run = (program, functions = {}) => runtime.run(runtime.resolve({ program, bindings: [{ global: 'tools', functions }] }));
      ${body}`;
    return execa(process.execPath, ['--input-type=module', '-e', script], { env, reject: false });
  };

  test.each(['read-only', 'workspace-write', 'danger-full-access'])(
    "%s inherits none of the host's environment",
    async (mode) => {
      vi.stubEnv('HTTPS_PROXY', 'http://user:hunter2@proxy.invalid');
      onTestFinished(() => vi.unstubAllEnvs());
      const own = await ownRuntime(backend);
      const { value, sandbox } = await own.run(['import os\nreturn dict(os.environ)', 'return { ...process.env }'], {
        sandboxPolicy: { mode },
      });
      expect(value.TMPDIR).toBeTruthy();
      expect(JSON.stringify(value)).not.toContain('hunter2');
      expect(sandbox).toEqual({
        mode,
        denied: false,
        enforcement: mode === 'danger-full-access' ? undefined : backend.portable ? 'partial' : 'full',
      });
    },
  );

  test.runIf(native).each([{ mode: 'read-only', network: true }, { mode: 'danger-full-access' }])(
    '%j opens TCP, UDP and Unix sockets',
    async (sandboxPolicy) => {
      const server = createServer((socket) => socket.end('hello'));
      await once(server.listen(0, '127.0.0.1'), 'listening');
      onTestFinished(() => server.close());
      const { port } = server.address();
      const source = [
        `import socket\nsocket.socket(type=socket.SOCK_DGRAM).bind(("127.0.0.1", 0))\nsocket.socket(socket.AF_UNIX).bind("s")\nreader, writer = await asyncio.open_connection("localhost", ${port}, family=socket.AF_INET)\nreturn (await reader.read()).decode()`,
        `const { once } = require("events"), net = require("net"); await once(require("dgram").createSocket("udp4").unref().bind(0, "127.0.0.1"), "listening"); ${backend.portable ? '' : 'await once(net.createServer().unref().listen("s"), "listening");'} return String(await once(net.connect({ port: ${port}, host: "localhost", family: 4 }), "data"))`,
      ];
      expect(await run(source, { sandboxPolicy })).toMatchObject({ value: 'hello' });
    },
  );

  test.runIf(native)('danger-full-access starts processes and signals the host', async () => {
    const source = [
      `import os, subprocess\nos.kill(${process.pid}, 0)\nreturn subprocess.check_output(["echo", "hi"], text=True)`,
      `process.kill(${process.pid}, 0); return require("child_process").execSync("echo hi", { encoding: "utf8" })`,
    ];
    expect((await run(source, { sandboxPolicy: { mode: 'danger-full-access' } })).value).toBe('hi\n');
  });

  test("concurrent runs cannot read each other's private folders, even from a workspace that holds them", async () => {
    let seen;
    const peek = async ({ home }) => {
      const paths = JSON.stringify([home, dirname(home), dirname(dirname(home))]);
      const source = [
        `import os\ndef sees(path):\n    try: return bool(os.listdir(path))\n    except OSError: return False\nreturn [sees(path) for path in ${paths}]`,
        `return ${paths}.map((path) => { try { return !!require("fs").readdirSync(path) } catch { return false } })`,
      ];
      seen = [(await run(source)).value, (await run(source, { cwd: dirname(dirname(dirname(home))) })).value[2]];
    };
    const source = [
      'import os\nopen("mine", "w").close()\nawait tools.peek(home=os.getcwd())',
      'require("fs").writeFileSync("mine", ""); await tools.peek({ home: process.cwd() })',
    ];
    await run(source, { tools: { peek } });
    expect(seen).toEqual([[false, false, false], false]);
  });

  test('an idle host exits by itself, and leaves no file', async () => {
    const TMPDIR = folderWith();
    expect((await host('console.log((await run("return 1")).value)', { TMPDIR })).stdout).toBe('1');
    await expect.poll(() => readdirSync(TMPDIR), { timeout: 20_000 }).toEqual([]);
  });

  test.runIf(linux)('no worker survives a host that is killed', async () => {
    const TMPDIR = folderWith();
    const program = JSON.stringify(
      pick(['await tools.started()\nwhile True: pass', 'await tools.started(); for (;;);'], runtime.language),
    );
    const child = host(`await run(${program}, { started: () => void setImmediate(console.log, 'started') })`, {
      TMPDIR,
    });
    await once(child.stdout, 'data');
    const workers = descendants(child.pid);
    expect(workers.length).toBeGreaterThan(1);
    child.kill('SIGKILL');
    await untilGone(workers);
    await expect.poll(() => readdirSync(TMPDIR), { timeout: 20_000 }).toEqual([]);
  });

  test.runIf(linux)('dispose resolves when every process and file is gone', async () => {
    const own = await ownRuntime(backend, { retainState: true });
    const { value: home } = await own.run(
      [
        'import os\nos.makedirs("a/b")\nos.chmod("a", 0o500)\nreturn os.getcwd()',
        'require("fs").mkdirSync("a/b", { recursive: true }); return process.cwd()',
      ],
      { stateOwner: {} },
    );
    const folder = dirname(dirname(home));
    const mentions = (pid) =>
      ['cmdline', 'environ'].some(
        (file) => existsSync(`/proc/${pid}/${file}`) && readFileSync(`/proc/${pid}/${file}`, 'utf8').includes(folder),
      );
    expect(descendants(process.pid).filter(mentions).length).toBeGreaterThan(0);
    await own.runtime.dispose();
    expect([descendants(process.pid).filter(mentions), existsSync(folder)]).toEqual([[], false]);
  });

  test('a temporary folder that cannot be written is named, and one with a long name works', async () => {
    const { stderr } = await host('', { TMPDIR: join(folderWith({ file: '' }), 'file') });
    expect(stderr).toContain('polyptc needs a writable temporary folder');
    const long = 'x'.repeat(150);
    expect(
      (
        await host('console.log((await run("return 1")).value)', {
          TMPDIR: join(folderWith({ [`${long}/a`]: '' }), long),
        })
      ).stdout,
    ).toBe('1');
  });
});
