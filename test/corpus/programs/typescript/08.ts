const parent = new Map<number, number | null>();
let cursor: string | undefined;
do {
  const page = await tools.list_customers({ limit: 15, cursor });
  page.customers.forEach((c) => parent.set(c.id, c.referredBy));
  cursor = page.nextCursor;
} while (cursor);

function depth(id: number, seen = new Set<number>()): number {
  if (seen.has(id)) throw new Error(`Referral cycle at customer ${id}`);
  seen.add(id);
  const referrer = parent.get(id);
  return referrer == null ? 0 : 1 + depth(referrer, seen);
}

console.log(JSON.stringify(Math.max(...[...parent.keys()].map((id) => depth(id)))));
