import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const library = new URL('../../dist/index.js', import.meta.url).href;
export const command = join(root, 'dist/cli.js');

/** A folder with these files, removed after the test. */
export function folderWith(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function polyptc(args, options = {}) {
  return execa(process.execPath, [command, ...args], { reject: false, stripFinalNewline: false, ...options });
}

function stat(pid) {
  try {
    const [state, parent] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    return { state, parent: Number(parent) };
  } catch {
    return undefined;
  }
}

export function isRunning(pid) {
  return (stat(pid)?.state ?? 'Z') !== 'Z';
}

export function parentOf(pid) {
  return stat(pid).parent;
}

export function descendants(pid) {
  const children = readdirSync('/proc').filter((name) => /^\d+$/.test(name) && stat(name)?.parent === pid);
  return children.map(Number).flatMap((child) => [child, ...descendants(child)]);
}

/** For processes that are not our children, whose end no event tells us of. */
export function untilGone(pids) {
  return expect.poll(() => pids.filter(isRunning), { timeout: 20_000, interval: 10 }).toEqual([]);
}
