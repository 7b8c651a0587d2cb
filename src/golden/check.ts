import { join } from 'node:path';
import type { PromptSource } from '../prompt/assemble.js';
import { Sdk } from '../prompt/sdk.js';
import { describeDifference } from './difference.js';
import { shuffleTools } from './shuffle.js';
import { takeSnapshot } from './snapshot.js';
import { readGolden } from './store.js';

/** Why a prompt would not stay the same by itself. `again` is a second reading of a live source. */
export function findInstability(source: PromptSource, again?: PromptSource): string | undefined {
  const { schemas, renderer, resourceSources, canAttach } = source.sdk;
  const snapshot = takeSnapshot(source);
  const reread =
    again && describeDifference(snapshot, takeSnapshot(again), again.sdk, ['first reading', 'second reading']);
  if (reread) return `The tools are unstable: two readings of them gave different prompts.\n${reread}`;
  const shuffled = { ...source, sdk: new Sdk(shuffleTools(schemas, 1), renderer, resourceSources, canAttach) };
  const reordered = describeDifference(snapshot, takeSnapshot(shuffled), shuffled.sdk, ['as given', 'shuffled']);
  return reordered && `The prompt is unstable: a shuffled copy of the tools gave other bytes.\n${reordered}`;
}

/** How a prompt differs from its golden files. `howToUpdate` is what the reader would run. */
export function findChange(source: PromptSource, dir: string, howToUpdate: string): string | undefined {
  const { language } = source.sdk.renderer;
  const folder = join(dir, language);
  const stored = readGolden(dir, language);
  if (stored === undefined) return `There are no golden files in ${folder}. Write them with ${howToUpdate}.`;
  const difference = describeDifference(stored, takeSnapshot(source), source.sdk, ['golden', 'now']);
  return (
    difference &&
    `The prompt no longer matches ${folder}.\n${difference}\nIf the change is meant, accept it with ${howToUpdate}.`
  );
}
