import { deepStrictEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';

const quantile = (sorted, share) => sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))];
const ms = (value) => (value < 1 ? value.toFixed(2) : value < 100 ? value.toFixed(1) : value.toFixed(0));

export function heading(title, columns = ['case', 'peer', 'ours, ms (p99)', 'peer, ms (p99)', 'peer / ours']) {
  console.log(`\n### ${title}\n\n| ${columns.join(' | ')} |\n|${'---|'.repeat(columns.length)}`);
}

/**
 * Times each contender in turn, round after round, checks every answer, and prints a row for each
 * peer. The first contender is ours. A round is `burst` runs in a row, after `pauseMs` of quiet.
 */
export async function compare(name, contenders, { expected, rounds = 15, burst = 1, pauseMs = 60 }) {
  const entries = Object.entries(contenders).filter(([, run]) => run);
  const times = entries.map(() => []);
  // The first round is not counted: it compiles and fills caches on both sides.
  for (let round = -1; round < rounds; round++) {
    for (const [index, [label, run]] of entries.entries()) {
      await sleep(pauseMs);
      const answers = [];
      const started = performance.now();
      for (let count = 0; count < burst; count++) answers.push(await run());
      if (round >= 0) times[index].push((performance.now() - started) / burst);
      for (const answer of answers) deepStrictEqual(answer, expected, `${label} got "${name}" wrong`);
    }
  }
  const [ours, ...peers] = times.map((list) => list.sort((a, b) => a - b));
  const cell = (list) => `${ms(quantile(list, 0.5))} (${ms(quantile(list, 0.99))})`;
  if (peers.length === 0) console.log(`| ${name} | none | ${cell(ours)} | | |`);
  for (const [index, peer] of peers.entries()) {
    const ratio = quantile(peer, 0.5) / quantile(ours, 0.5);
    const shown = ratio < 1 ? ratio.toFixed(2) : ratio.toFixed(1);
    console.log(`| ${name} | ${entries[index + 1][0]} | ${cell(ours)} | ${cell(peer)} | ${shown}x |`);
  }
}
