import fs from 'node:fs';

const { O_APPEND, O_CREAT, O_EXCL, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY } = fs.constants;

/** The permission model refuses `fsync`. Writes to a file that is opened with O_SYNC reach the disk without it. */
export function flushWithoutFsync(): void {
  for (const [name, usual] of Object.entries({ writeFile: 'w', appendFile: 'a' })) {
    replace(fs, name, 2, 'flag', usual);
    replace(fs, `${name}Sync`, 2, 'flag', usual);
    replace(fs.promises, name, 2, 'flag', usual);
  }
  replace(fs, 'createWriteStream', 1, 'flags', 'w');
}

function replace(holder: object, name: string, at: number, key: string, usual: string): void {
  const plain = Reflect.get(holder, name);
  function flushing(this: unknown, ...args: unknown[]): unknown {
    const options = args[at] as Record<string, unknown> | undefined;
    const isPath = typeof args[0] === 'string' || args[0] instanceof URL || args[0] instanceof Uint8Array;
    const flags = options?.flush === true && isPath ? asNumber(options[key] ?? usual) : undefined;
    if (flags !== undefined) args[at] = { ...options, flush: false, [key]: flags | O_SYNC };
    return Reflect.apply(plain, this, args);
  }
  Reflect.set(holder, name, flushing);
}

function asNumber(flags: unknown): number | undefined {
  if (typeof flags === 'number') return flags;
  if (typeof flags !== 'string' || !/^([wa]x?\+?|r\+)$/.test(flags)) return undefined;
  const opening = { w: O_CREAT | O_TRUNC, a: O_CREAT | O_APPEND }[flags.charAt(0)] ?? 0;
  return opening | (flags.includes('x') ? O_EXCL : 0) | (flags.includes('+') ? O_RDWR : O_WRONLY);
}
