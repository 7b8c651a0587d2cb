import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { messageOf } from '../../core/errors.js';
import { openStore } from '../../store/index.js';
import { paint } from '../terminal.js';

const PROBE_MS = 60_000;

/** Writes a batch, reads it back and deletes it. Resolves to a line for the report. */
export async function examineStore(location: string): Promise<{ line: string; works: boolean }> {
  const name = 'store'.padEnd(9);
  try {
    // A misspelt path must not become a new, healthy store.
    if (!/:\/\/|^:memory:$/.test(location) && !existsSync(location)) throw new Error(`There is no file ${location}.`);
    await using store = await openStore(location);
    const key = { agent: `doctor ${randomUUID()}`, id: 'probe' };
    const startedAt = performance.now();
    await store.create({ key, holder: 'doctor', durationMs: PROBE_MS }, new Uint8Array(1), PROBE_MS);
    const writeMs = performance.now() - startedAt;
    if (!(await store.read(key))) throw new Error('What was written could not be read back.');
    await store.deleteAgent(key.agent);
    return {
      line: `${name}${paint('green', 'works', process.stdout)}: a write took ${writeMs.toFixed(1)} ms`,
      works: true,
    };
  } catch (error) {
    return { line: `${name}${paint('red', 'unavailable', process.stdout)}: ${messageOf(error)}`, works: false };
  }
}
