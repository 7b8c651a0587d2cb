// short-names.js SHORT: on Windows, a workspace that is given by its short (8.3) name can be used by both of its names.
import { deepEqual, match, notEqual } from 'node:assert/strict';
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRuntime } from 'polyptc';

const [short, long] = [process.argv[2], realpathSync.native(process.argv[2])];
notEqual(short, long);
match(tmpdir(), /~/);
mkdirSync(join(long, 'work'), { recursive: true });
writeFileSync(join(long, 'canary'), 'canary');

const COPY = {
  python: (from, to) => `with open(${to}, "w") as file: file.write(open(${from}).read())`,
  typescript: (from, to) => `const fs = require("fs"); fs.writeFileSync(${to}, fs.readFileSync(${from}))`,
};
for (const [language, copy] of Object.entries(COPY)) {
  const runtime = await createRuntime({ language });
  async function isDenied(from, to, mode) {
    const program = copy(JSON.stringify(from), JSON.stringify(to));
    const request = { program, bindings: [], cwd: join(short, 'work'), sandboxPolicy: { mode } };
    const { error, sandbox } = await runtime.run(runtime.resolve(request));
    if (!sandbox.denied) deepEqual(error, undefined);
    return sandbox.denied;
  }
  for (const [one, other] of [
    [short, long],
    [long, short],
  ]) {
    const [from, to] = [join(one, 'work/file'), join(other, 'work/copy')];
    writeFileSync(from, language + one);
    deepEqual([await isDenied(from, to, 'workspace-write'), readFileSync(to, 'utf8')], [false, language + one]);
    deepEqual(await isDenied(from, to, 'read-only'), true);
    deepEqual(await isDenied(join(one, 'canary'), to, 'workspace-write'), true);
  }
  await runtime.dispose();
  console.log(`${runtime.backend}: ${short} and ${long} are one workspace.`);
}
