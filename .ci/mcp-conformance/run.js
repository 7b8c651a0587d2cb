// Runs every client scenario of @modelcontextprotocol/conformance, or those named after the folder that it is
// installed in. The suite needs Node 22, and so does this.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const [folder, ...named] = process.argv.slice(2);
const here = fileURLToPath(new URL('.', import.meta.url));
const suite = join(folder, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
const run = (...args) =>
  execa(process.execPath, ['--import', './loopback.js', suite, ...args], { cwd: here, reject: false, all: true });

const listed = Array.from((await run('list', '--client')).stdout.matchAll(/^ {2}- (\S+)/gm), ([, name]) => name);
const scenarios = named.length > 0 ? named : listed;
let passed = 0;
for (const scenario of scenarios) {
  const { failed, all } = await run('client', '--command', `${process.execPath} client.js`, '--scenario', scenario);
  console.log(failed ? `FAILED ${scenario}\n${all}` : `passed ${scenario}`);
  if (!failed) passed++;
}
console.log(`${passed} of ${scenarios.length} scenarios passed.`);
process.exitCode = passed > 0 && passed === scenarios.length ? 0 : 1;
