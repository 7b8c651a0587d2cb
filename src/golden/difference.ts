import { createTwoFilesPatch } from 'diff';
import { quote } from '../../renderers/kit/comments.js';
import { shorten } from '../core/text.js';
import { indexLine } from '../prompt/listing.js';
import type { Sdk } from '../prompt/sdk.js';
import { PINNED_FILES, type Snapshot } from './snapshot.js';

const MOST_DIFF_LINES = 80;
const MOST_NAMES = 20;

/** The first changed byte, the tool that it belongs to, and a diff. `sdk` is what `after` was rendered from. */
export function describeDifference(
  before: Snapshot,
  after: Snapshot,
  sdk: Sdk,
  labels: [string, string],
): string | undefined {
  const file = PINNED_FILES.find((name) => before.files[name] !== after.files[name]);
  if (file === undefined) return undefined;
  const [old, now] = [before.files[file], after.files[file]];
  const [oldBytes, nowBytes] = [Buffer.from(old), Buffer.from(now)];
  let offset = 0;
  while (oldBytes[offset] === nowBytes[offset]) offset++;
  const line = nowBytes.toString('utf8', 0, offset).split('\n').length;

  const changes = toolChanges(before, after);
  const owner = findOwner(
    [...changes.keys()],
    sdk,
    [old, now].map((text) => text.split('\n').slice(line - 1)) as [string[], string[]],
  );
  const listed = [...changes].slice(0, MOST_NAMES).map(([name, change]) => `${quote(name)} (${change})`);
  const patch =
    createTwoFilesPatch(...labels, old, now, undefined, undefined, { context: 2, timeout: 5000 }) ??
    '\n(too many changes to show)';
  const diff = patch.trimEnd().split('\n').slice(1);
  return [
    `${file} first differs at byte ${offset} (line ${line}), in ${owner === undefined ? 'text that belongs to no tool' : `the tool ${quote(owner)}`}.`,
    changes.size > 0
      ? `Tools: ${listed.join(', ')}${changes.size > MOST_NAMES ? ', ...' : '.'}`
      : 'No schema changed: the options, the renderer or polyptc did.',
    ...diff.slice(0, MOST_DIFF_LINES).map((text) => shorten(text, 2000)),
    ...(diff.length > MOST_DIFF_LINES ? [`... and ${diff.length - MOST_DIFF_LINES} more lines`] : []),
  ].join('\n');
}

function toolChanges(before: Snapshot, after: Snapshot): Map<string, string> {
  const [old, now] = [new Map(Object.entries(before.digests)), new Map(Object.entries(after.digests))];
  const names = [...new Set([...old.keys(), ...now.keys()])].sort().filter((name) => old.get(name) !== now.get(name));
  return new Map(names.map((name) => [name, !old.has(name) ? 'new' : now.has(name) ? 'changed' : 'removed']));
}

/** Renderers do not say which bytes are whose, so each changed tool is rendered alone and looked for. */
function findOwner(changed: string[], sdk: Sdk, [oldLines, nowLines]: [string[], string[]]): string | undefined {
  const line = nowLines[0]?.trim().replace(/,(?= #|$)/, '') ?? '';
  const holdsLine = (name: string): boolean => {
    const schema = sdk.byName.get(name);
    if (schema === undefined) return oldLines.slice(0, 2).some((text) => text.includes(name));
    return line !== '' && `${sdk.describe([name]).replace(/,(?= #|$)/gm, '')}${indexLine(schema, 200)}`.includes(line);
  };
  return changed.slice(0, 200).find(holdsLine) ?? changed[0];
}
