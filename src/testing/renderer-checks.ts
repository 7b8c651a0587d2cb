import assert from 'node:assert/strict';
import type { Renderer } from '../../renderers/kit/renderer.js';
import { deepFreeze } from '../core/json/value.js';
import { shuffleTools } from '../golden/shuffle.js';
import { readCatalog, type ToolSchema } from '../schema/catalog.js';
import { awkwardTools } from './awkward-tools.js';

const FACTS = [{ index: false }, { index: true }, { index: false, bashExample: { command: 'ls' } }];

/** The determinism checks that the built-in renderers pass, as cases for any test runner. */
export function rendererChecks(
  renderer: Renderer,
  tools: readonly ToolSchema[] = awkwardTools,
): { name: string; run(): void }[] {
  // The model is frozen, so a renderer that changes it throws.
  const declare = (list: readonly ToolSchema[]): string => renderer.declarations(deepFreeze(readCatalog(list).catalog));
  const everything = (list = tools): unknown[] => [
    declare(list),
    FACTS.map((facts) => renderer.instructions(facts)),
    [...(renderer.aliases?.(list.map(({ name }) => name)) ?? [])].sort(),
  ];
  const checks: Record<string, () => void> = {
    'nothing carries over from one rendering to the next'() {
      const first = everything();
      declare(tools.slice(1));
      assert.deepEqual(everything(), first);
    },
    'the order of tools, keys, required and enum does not show'() {
      const expected = everything();
      for (let seed = 0; seed < 20; seed++) assert.deepEqual(everything(shuffleTools(tools, seed)), expected);
    },
    'the time, chance and the locale are never consulted'() {
      assert.deepEqual(ambientUses(everything), []);
    },
    'lines end with a line feed alone'() {
      assert.doesNotMatch(everything().flat().join(), /[\r\u0085\u2028\u2029]/);
    },
    'every description reaches the model'() {
      const field = {
        type: 'array',
        description: 'About the list',
        items: { type: 'string', description: 'About each item', pattern: '^p+$' },
      };
      const text = declare([
        { name: 'probe', description: 'About the {{tool}}', inputSchema: { properties: { field } } },
      ]);
      for (const words of ['About the {{tool}}', 'About the list', 'About each item', '^p+$'])
        assert.ok(text.includes(words), `${words} is missing`);
    },
  };
  return Object.entries(checks).map(([name, run]) => ({ name, run }));
}

/** Which of the functions that differ between machines or moments `work` calls. */
function ambientUses(work: () => void): string[] {
  const watched: [object, string][] = [
    [Math, 'random'],
    [Date, 'now'],
    [globalThis, 'Date'],
    [Intl, 'Collator'],
    [String.prototype, 'localeCompare'],
    [String.prototype, 'toLocaleLowerCase'],
    [String.prototype, 'toLocaleUpperCase'],
    [Number.prototype, 'toLocaleString'],
  ];
  const used = new Set<string>();
  const restores = watched.map(([holder, key]) => {
    const original = Reflect.get(holder, key);
    const noting =
      (forward: (...args: never[]) => unknown) =>
      (...args: unknown[]): object => {
        used.add(key);
        return Reflect.apply(forward, undefined, args);
      };
    Reflect.set(
      holder,
      key,
      new Proxy(original, { apply: noting(Reflect.apply), construct: noting(Reflect.construct) }),
    );
    return () => Reflect.set(holder, key, original);
  });
  try {
    work();
  } finally {
    for (const restore of restores.reverse()) restore();
  }
  return [...used];
}
