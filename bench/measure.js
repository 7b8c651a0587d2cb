import { deepStrictEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { addedMemory } from './processes.js';

export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
export const median = (values) => quantile(values, 0.5);
export const figure = (value) => value.toFixed(value < 1 ? 2 : value < 100 ? 1 : 0);
export const medianAndP99 = (values) => `${figure(median(values))} (${figure(quantile(values, 0.99))})`;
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
  const [ours, ...peers] = entries;
  const cell = medianAndP99(ours.times);
  if (peers.length === 0) row(name, 'nothing', cell, '', '', ours.megabytes);
  for (const { label, times, megabytes } of peers) {
    const ratio = median(times) / median(ours.times);
    row(name, label, cell, medianAndP99(times), `${figure(ratio)}x`, `${ours.megabytes} / ${megabytes}`);
  }
}
