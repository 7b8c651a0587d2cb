// An application for a bundler to take. It uses each thing that the library loads late, and prints what it got.
import { chmodSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRuntime, PtcExecutor } from 'polyptc';
import { connectMcp, readMcpConfig } from 'polyptc/mcp';
import { openStore } from 'polyptc/store';

const run = (runtime, program, more) => runtime.run(runtime.resolve({ program, bindings: [], ...more }));

const tasks = {
  async programs(options) {
    const ptcRuntime = await createRuntime(options);
    const parameters = { type: 'object', properties: { text: { type: 'string', pattern: '^(a+)+$' } } };
    const tools = [{ name: 'twice', description: '', parameters, execute: ({ text }) => text + text }];
    const executor = new PtcExecutor({ ptcRuntime, tools });
    const code = 'return await tools.twice({ "text": "a" })';
    const { results } = await executor.execute({
      calls: [{ id: 'c', name: 'run_code', arguments: { code, description: '' } }],
    });
    const path = JSON.stringify(process.argv[1]);
    const { sandbox } = await run(
      ptcRuntime,
      options.language === 'python' ? `open(${path})` : `require("fs").readFileSync(${path})`,
    );
    const { system } = executor.prompt();
    await executor.dispose();
    await ptcRuntime.dispose();
    return { system, content: results[0].content, sandbox };
  },

  async sources(server) {
    writeFileSync('mcp.json', `// A comment.\n${JSON.stringify({ mcpServers: { memory: server } })}`);
    writeFileSync('mcp.toml', '[mcp_servers.other]\ncommand = "other"');
    const mcp = await connectMcp(await readMcpConfig('mcp.json'));
    const names = mcp.tools.visible().map(({ name }) => name);
    await mcp.dispose();
    await (await openStore(':memory:')).close();
    return [...names, ...Object.keys(await readMcpConfig('mcp.toml'))];
  },

  async workerFiles() {
    const runtime = await createRuntime({ language: 'typescript' });
    const root = join(tmpdir(), readdirSync(tmpdir())[0]);
    const mode = statSync(root).mode & 0o777;
    chmodSync(root, 0o700);
    const script = join(
      root,
      readdirSync(root, { recursive: true }).find((name) => name.endsWith('node.cjs')),
    );
    const text = readFileSync(script, 'utf8');
    const write = (cwd) => ({ cwd, sandboxPolicy: { mode: 'workspace-write' } });
    const program = `require("fs").writeFileSync(${JSON.stringify(script)}, "")`;
    const fromWorkspace = (await run(runtime, program, write(process.cwd()))).sandbox.denied;
    const fromAbove = (await run(runtime, program, write(tmpdir()))).error.kind;
    writeFileSync(script, 'process.exit(9)');
    rmSync(join(script, '../compiler.cjs'));
    const { value } = await run(runtime, 'return 1', { cwd: process.cwd() });
    const isRestored = readFileSync(script, 'utf8') === text;
    await runtime.dispose();
    return { mode, fromWorkspace, fromAbove, value, isRestored, left: readdirSync(tmpdir()) };
  },
};

const [task, input] = JSON.parse(process.argv[2]);
tasks[task](input).then(
  (answer) => console.log(JSON.stringify(answer)),
  (error) => process.stdout.write(JSON.stringify(error.message), () => process.exit()),
);
