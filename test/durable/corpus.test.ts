import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { corpusTools } from '../corpus/tools.js';
import { backends, sharedRuntime } from '../support/backends.js';
import { replica, sqlite } from '../support/stores.js';

// With POLYPTC_FULL, every program pauses before every call. Otherwise some pause before a few.
const full = process.env.POLYPTC_FULL !== undefined;

describe.each(backends.filter(({ portable }, _, all) => !portable || all.every((each) => each.portable)))(
  '$name',
  async (backend) => {
    const runtimes = [await sharedRuntime(backend), await sharedRuntime(backend)].map(({ runtime }) => runtime);
    const folder = new URL(`../corpus/programs/${runtimes[0].language}/`, import.meta.url);
    const step = full ? 1 : { cpython: 1, node: 4, pyodide: 32 }[runtimes[0].backend];

    test.each(readdirSync(folder).filter((_, index) => index % step === 0))(
      '%s, paused and resumed on another runtime, gives the output and effects of an unbroken run',
      async (file) => {
        const code = readFileSync(new URL(file, folder), 'utf8');
        const [whole, broken, location] = [corpusTools(), corpusTools(), await sqlite.create()];
        const unbroken = await (await replica(':memory:', runtimes[0], whole.tools)).run(code);
        const count = unbroken.run.calls.length;
        const stops = [1, Math.ceil(count / 2), count].map((number) => `c:ptc:${number}`);
        const policy = ({ callId, parentCallId }) =>
          parentCallId && (full || stops.includes(callId)) ? 'ask' : 'allow';
        const replicas = await Promise.all(
          runtimes.map((runtime) => replica(location, runtime, broken.tools, { policy })),
        );
        let batch = await replicas[0].run(code);
        for (let pass = 1; batch.status === 'paused'; pass++) {
          batch = await replicas[pass % 2].resume(batch, (_, index) => index === 0 || undefined);
        }
        // Where only some calls wait, those that overlap with them finish first.
        const lines = ({ text }) => (full ? text : text.split('\n').sort());
        expect([lines(batch), broken.effects.sort()]).toEqual([lines(unbroken), whole.effects.sort()]);
      },
      full ? 3_600_000 : undefined,
    );
  },
);
