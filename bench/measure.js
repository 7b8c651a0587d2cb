import { deepStrictEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { addedMemory } from './processes.js';

const quantile = (sorted, share) => sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))];
export const figure = (value) => value.toFixed(value < 1 ? 2 : value < 100 ? 1 : 0);
export const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);

export function heading(
  title,
  columns = ['case', 'against', 'ours, ms (p99)', 'theirs, ms (p99)', 'theirs / ours', 'MB, ours / theirs'],
) {
  console.log(`\n### ${title}\n\n| ${columns.join(' | ')} |\n|${'---|'.repeat(columns.length)}`);
}

/**
 * Times each contender in turn, round after round, checks every answer, and prints a row for each
 * peer. The first contender is ours. A round is `burst` runs in a row, after `pauseMs` of quiet.
 */
export async function compare(name, contenders, { expected, rounds = 15, burst = 1, pauseMs = 80 }) {
  if (!new RegExp(process.env.ONLY ?? '').test(name)) return;
  const entries = Object.entries(contenders).flatMap(([label, run]) => (run ? { label, run, times: [] } : []));
  // The first round is not timed: it compiles and fills caches on both sides. The last weighs memory.
  for (let round = -1; round <= rounds; round++) {
    for (const entry of entries) {
      const answers = [];
      const work = async () => {
        for (let count = 0; count < burst; count++) answers.push(await entry.run());
      };
      if (round === rounds) globalThis.gc();
      await sleep(pauseMs);
      const started = performance.now();
      if (round === rounds) entry.megabytes = Math.round(await addedMemory(work));
      else await work();
      if (round >= 0 && round < rounds) entry.times.push((performance.now() - started) / burst);
      for (const answer of answers) deepStrictEqual(answer, expected, `${entry.label} got "${name}" wrong`);
    }
  }
  const [ours, ...peers] = entries.map(({ label, times, megabytes }) => {
    const [median, p99] = [0.5, 0.99].map((share) =>
      quantile(
        times.sort((a, b) => a - b),
        share,
      ),
    );
    return { label, median, megabytes, cell: `${figure(median)} (${figure(p99)})` };
  });
  if (peers.length === 0) row(name, 'nothing', ours.cell, '', '', ours.megabytes);
  for (const { label, cell, median, megabytes } of peers) {
    row(name, label, ours.cell, cell, `${figure(median / ours.median)}x`, `${ours.megabytes} / ${megabytes}`);
  }
}
