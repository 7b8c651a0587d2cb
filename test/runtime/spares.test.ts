import { expect, onTestFinished, test, vi } from 'vitest';
import { Spares } from '../../src/runtime/spares.js';

/** Gives each key a run as the pool does, and counts the runs that found no spare and the spares that were wasted. */
function pool(capacity) {
  const spares = new Spares(capacity);
  onTestFinished(() => spares.close());
  let wasted = 0;
  const worker = Promise.resolve({ kill: () => wasted++ });
  async function runs(keys) {
    let cold = 0;
    wasted = 0;
    for (const key of keys) {
      spares.noteRun(key);
      if (!spares.take(key)) cold++;
      while (spares.lacks(key)) spares.add({ key, worker });
    }
    await worker;
    return { cold, wasted };
  }
  return { spares, runs };
}
const keys = (count, prefix = '') => Array.from({ length: count }, (_, index) => `${prefix}${index}`);

test('keys that take turns each find a spare', async () => {
  const { runs } = pool(64);
  expect(await runs(keys(50))).toEqual({ cold: 50, wasted: 0 });
  expect(await runs([...keys(50), ...keys(50)])).toEqual({ cold: 0, wasted: 0 });
});

test('with more keys than room, no spare is started in vain', async () => {
  const { runs } = pool(6);
  await runs(keys(50));
  expect(await runs([...keys(50), ...keys(50)])).toEqual({ cold: 88, wasted: 0 });
});

test('the spares of keys that are no longer used give way, and a busy key has two', async () => {
  const { spares, runs } = pool(6);
  await runs(keys(50, 'old'));
  expect((await runs(['new', 'new', 'new'])).cold).toBe(1);
  expect(spares.of('new')).toHaveLength(2);
});

test('after a quiet minute only the six newest are left', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const { spares, runs } = pool(64);
  await runs(keys(50));
  vi.advanceTimersByTime(60_000);
  expect(keys(50).filter((key) => spares.of(key).length > 0)).toEqual(keys(50).slice(44));
});
