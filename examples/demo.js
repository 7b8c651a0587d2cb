// A Python program reads zod's source through the official MCP filesystem server.
// Here the program is written out; in an agent, the model writes it from the prompt.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { createRuntime, PtcExecutor } from 'polyptc';
import { connectMcp } from 'polyptc/mcp';

const { resolve } = createRequire(import.meta.url);
const folder = join(dirname(resolve('zod/package.json')), 'src');
const server = resolve('@modelcontextprotocol/server-filesystem/dist/index.js');

const code = `import asyncio, re
from collections import Counter

found = await tools.fs__search_files(path=${JSON.stringify(folder)}, pattern="**/*.ts")
paths = found["content"].splitlines()
files = await asyncio.gather(*(tools.fs__read_text_file(path=path) for path in paths))

texts = [file["content"] for file in files]
print(len(texts), "files,", sum(text.count("\\n") for text in texts), "lines")
used = Counter(name for text in texts for name in re.findall(r"\\bz\\.(\\w+)\\(", text))
for name, count in used.most_common(5):
    print(f"z.{name}: {count} uses")`;

const [ptcRuntime, mcp] = await Promise.all([
  createRuntime({ language: 'python' }),
  connectMcp({ fs: { command: process.execPath, args: [server, folder] } }, { strict: true, onLog() {} }),
]);
const agent = {};
mcp.tools.setScope(agent, { allow: ['fs__search_files', 'fs__read_text_file'] });
const executor = new PtcExecutor({ ptcRuntime, tools: mcp.tools });

const bytesOf = (content) => content.reduce((sum, part) => sum + Buffer.byteLength(part.text), 0);
let calls = 0;
let toolBytes = 0;
executor.on('tool/ptc-dispatch', ({ content }) => {
  calls += 1;
  toolBytes += bytesOf(content);
});

const show = (title, text) => console.log(`\n=== ${title} ===\n\n${text}`);
show('What the model is told', executor.prompt(agent).system);
show('The program', code);

const started = performance.now();
const call = { id: 'demo', name: 'run_code', arguments: { code, description: 'Count what zod uses most' } };
const [{ content, isError }] = (await executor.execute({ calls: [call], agent })).results;
const elapsedMs = Math.round(performance.now() - started);
const count = (number) => number.toLocaleString('en-US');

show('What the model gets back', content[0].text);
show(
  'In all',
  `${count(calls)} tool calls in ${count(elapsedMs)} ms, confined on ${ptcRuntime.backend} ${ptcRuntime.backendVersion}
The tools returned ${count(toolBytes)} bytes. ${count(bytesOf(content))} bytes reached the model.`,
);

await executor.dispose();
await Promise.all([ptcRuntime.dispose(), mcp.dispose()]);
process.exitCode = isError ? 1 : 0;
