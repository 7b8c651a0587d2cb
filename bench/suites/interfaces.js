import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { createRuntime, PtcExecutor } from '../../dist/index.js';
import { createRunCodeTool } from '../../dist/run-code.js';
import { compare, heading } from '../measure.js';
import { pythonBin } from '../peers.js';
import { CLI, fromRoot } from '../shared.js';
import tools from '../tools.js';
import { runner, workloads } from '../workloads.js';

const many = Array.from({ length: 2000 }, (_, index) => ({ ...tools[0], name: `tool_${index}` }));

function through(executor, name) {
  for (const event of ['tool/ptc-dispatch-start', 'tool/ptc-dispatch']) executor.on(event, () => {});
  return async (input) => (await executor.execute({ calls: [{ id: 'c', name, arguments: input }] })).results[0];
}

heading('Each interface, with validation and events, against the bare runtime');
for (const language of ['python', 'typescript']) {
  const ptcRuntime = await createRuntime({ language, pythonBin });
  const client = new Client({ name: 'bench', version: '1' });
  const args = [CLI, 'serve', '--tools', fromRoot('bench/tools.js'), '--language', language, '--python-bin', pythonBin];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  const programTool = createRunCodeTool({ name: 'program', description: '', ptcRuntime, tools });
  const interfaces = {
    executor: through(new PtcExecutor({ ptcRuntime, tools }), 'run_code'),
    'executor with 2,000 tools': through(new PtcExecutor({ ptcRuntime, tools: [...tools, ...many] }), 'run_code'),
    '`createRunCodeTool`': through(new PtcExecutor({ ptcRuntime, tools: [programTool] }), 'program'),
    '`serve`': (input) => client.callTool({ name: 'run_code', arguments: input }),
  };
  for (const [via, call] of Object.entries(interfaces)) {
    const cases = [
      ['10 calls', workloads.tenCalls],
      ['2,000 calls', workloads.sequence],
      ['2 MB in and out', workloads.rowsInAndOut],
    ];
    for (const [name, { [language]: code, expected }] of cases.slice(0, via.includes('tools') ? 1 : 3)) {
      const ours = async () => Number((await call({ code, description: '' })).content[0].text);
      await compare(
        `${language}, ${via}: ${name}`,
        { ours, 'our runtime': runner(ptcRuntime)(code) },
        { expected, rounds: 11, pauseMs: 150 },
      );
    }
  }
  await Promise.all([client.close(), ptcRuntime.dispose()]);
}
process.exit();
