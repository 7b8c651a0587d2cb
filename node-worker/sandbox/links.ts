import fs from 'node:fs';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { denial } from './denial.js';

// Taken before they are guarded.
const { readdirSync, readlinkSync } = fs;
const realpath = fs.realpathSync.native;

/** Where a path leads, even if nothing is there yet. */
export function follow(path: string, hops = 0): string {
  try {
    return realpath(path);
  } catch {
    const location = inRealFolder(path);
    let target: string;
    try {
      target = readlinkSync(location);
    } catch {
      return location;
    }
    if (hops > 40) throw denial('open', path);
    return follow(isAbsolute(target) ? target : dirname(location) + sep + target, hops + 1);
  }
}

/** Where a path is, if a link at its end is not followed. */
export function inRealFolder(path: string): string {
  const parent = dirname(path);
  if (parent === path) return path;
  // With a separator after it, a link at the end is followed after all.
  if (path.endsWith(sep) || path.endsWith('/')) return follow(path.slice(0, -1));
  return join(follow(parent), basename(path));
}

/** Every location that the links beneath a folder lead to. The caller stops the walk by throwing. */
export function* linkTargets(folder: string, seen = new Set<string>()): Generator<string> {
  if (seen.has(folder)) return;
  seen.add(folder);
  let entries: fs.Dirent[];
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch {
    return;
  }
  for (const entry of entries.filter((each) => !each.isFile())) {
    const real = follow(join(folder, entry.name));
    yield real;
    yield* linkTargets(real, seen);
  }
}
