// Ranks labelled queries as `sdk.search` does. POLYPTC_CORPUS names a folder whose tool-search/ holds the sets.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRuntime, PtcExecutor } from '../../dist/index.js';
import { heading, row } from '../measure.js';
import { callsOf } from '../shared.js';

const programFor = (queries) => `const ranked = [];
for (const query of ${JSON.stringify(queries)}) ranked.push((await sdk.search({ query, limit: 5 })).split("\\n\\n")[0]);
return ranked;`;

const gain = (ranks) => ranks.reduce((sum, rank) => sum + 1 / Math.log2(rank + 2), 0);

if (process.env.POLYPTC_CORPUS) {
  const folder = join(process.env.POLYPTC_CORPUS, 'tool-search');
  const ptcRuntime = await createRuntime({ language: 'typescript' });
  heading('Tool search', ['set', 'tools', 'queries', 'nDCG@5']);
  for (const file of readdirSync(folder).filter((name) => name.endsWith('.json'))) {
    const set = JSON.parse(readFileSync(join(folder, file), 'utf8'));
    const tools = set.tools.map(({ name, description, inputSchema = {} }) => ({
      name,
      description,
      parameters: inputSchema,
      execute() {},
    }));
    const executor = new PtcExecutor({ ptcRuntime, tools }, { maxSubCallsPerMinute: 100_000 });
    const code = programFor(set.queries.map(({ query }) => query));
    const { results } = await executor.execute({ calls: callsOf(code) });
    const scores = set.queries.map(({ tools: wanted }, index) => {
      const names = results[0].run.value[index].split('\n').map((line) => line.split(':')[0].replaceAll('"', ''));
      return (
        gain(names.flatMap((name, rank) => (wanted.includes(name) ? rank : []))) / gain([...wanted.slice(0, 5).keys()])
      );
    });
    row(file, tools.length, scores.length, (scores.reduce((sum, score) => sum + score) / scores.length).toFixed(3));
  }
  await ptcRuntime.dispose();
}
process.exit();
