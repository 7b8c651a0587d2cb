// Seeds one mistake at a time into the corpus's programs, and counts those that the check stops.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { PtcExecutor } from '../../src/index.js';
import { languages, sharedRuntime } from '../support/backends.js';
import { corpusTools } from './tools.js';

const misspell = (word) => `${word}x`;
/** For each kind: where it can go, and what is put there. */
const MISTAKES = {
  tool: [/(?<=tools\.)\w+|(?<=tools\[["'])[^"']+/g, misspell],
  name: [/(?<=[( [])(?<!\b(?:for|def|const|let|import|as|function|lambda) )[a-z]\w*(?=[.[)])/g, misspell],
  key: [/(?<=tools(?:\.\w+|\[\S+\])\((?:\{ ?"?)?)\w+(?=[=:"])/g, misspell],
  missing: [/(?<=tools(?:\.\w+|\[\S+\])\()[^()\n]+(?=\))/g, () => ''],
  type: [/(?<=tools(?:\.\w+|\[\S+\])\((?:\w+=|\{ ?"?\w+"?: ))[^,(){}[\n]+(?=[,)}])/g, () => '[[1.5]]'],
};
const FAILS_ON_IT = /does not exist|is not defined|Invalid arguments/;

describe.runIf(process.env.POLYPTC_FULL).each(languages)('$name', async (backend) => {
  const { runtime: ptcRuntime } = await sharedRuntime(backend);
  const folder = new URL(`programs/${ptcRuntime.language}/`, import.meta.url);

  async function run(code, check) {
    const executor = new PtcExecutor({ ptcRuntime, tools: corpusTools().tools }, { check });
    const { results } = await executor.execute({
      calls: [{ id: 'c', name: 'run_code', arguments: { code, timeoutMs: 3000 } }],
    });
    return { message: results[0].error?.message ?? '', calls: results[0].run.calls };
  }

  test('about nine in ten seeded mistakes cost no call', { timeout: 300_000 }, async () => {
    const counts = { seeded: 0, refused: 0, beforeAnyCall: 0, wouldHaveWorked: 0 };
    let seed = 1;
    for (const file of readdirSync(folder)) {
      const source = readFileSync(new URL(file, folder), 'utf8');
      for (const [where, replace] of Object.values(MISTAKES)) {
        const places = [...source.matchAll(where)];
        if (places.length === 0) continue;
        seed = (seed * 48271) % 2147483647;
        const { 0: text, index } = places[seed % places.length];
        const code = source.slice(0, index) + replace(text) + source.slice(index + text.length);
        const [unchecked, checked] = [await run(code, false), await run(code, true)];
        const isRefused = checked.message.includes('certain to fail');
        if (isRefused && unchecked.message === '') counts.wouldHaveWorked++;
        if (!FAILS_ON_IT.test(unchecked.message)) continue;
        counts.seeded++;
        if (isRefused) counts.refused++;
        if (!checked.calls.some(({ status }) => status === 'completed')) counts.beforeAnyCall++;
      }
    }
    console.log(ptcRuntime.language, counts);
    expect(counts.beforeAnyCall / counts.seeded).toBeGreaterThanOrEqual(0.89);
  });
});
