import { untagValue } from '../../core/json/big-numbers.js';
import { encodeJson } from '../../core/json/codec.js';
import type { LenientClient, Result } from './client.js';
import { START_TIMEOUT_MS } from './link.js';

const MOST_PAGES = 2000;
// A filter on the server's side may well empty some pages.
const MOST_PAGES_WITHOUT_NEWS = 50;

/** The distinct items of a paged list. `isCut` is set if its cursors did not end. */
export async function listAll(
  client: LenientClient,
  method: string,
  key: string,
  signal?: AbortSignal,
): Promise<{ items: unknown[]; isCut: boolean }> {
  const items = new Map<string, unknown>();
  const seen = new Set<unknown>([undefined, null]);
  let cursor: unknown;
  let lastNews = 0;
  for (let count = 0; count < MOST_PAGES && count - lastNews < MOST_PAGES_WITHOUT_NEWS; count++) {
    const page = await client
      .ask(method, cursor === undefined ? {} : { cursor }, { signal, timeout: START_TIMEOUT_MS })
      // An empty cursor is a cursor, but some servers mean the end by it.
      .catch((error): Result | Promise<never> => (cursor === '' ? {} : Promise.reject(error)));
    const before = items.size;
    for (const item of Array.isArray(page[key]) ? (untagValue(page[key]) as unknown[]) : [])
      items.set(encodeJson(item), item);
    if (items.size > before) lastNews = count;
    cursor = page.nextCursor;
    if (seen.has(cursor)) return { items: [...items.values()], isCut: false };
    seen.add(cursor);
  }
  return { items: [...items.values()], isCut: true };
}
