const byCountry: Record<string, number> = {};
let cursor: string | undefined = undefined;

while (true) {
  const { customers, nextCursor } = await tools.list_customers({ cursor, limit: 15 });
  for (const c of customers) {
    byCountry[c.country] = (byCountry[c.country] ?? 0) + 1;
  }
  if (!nextCursor) break;
  cursor = nextCursor;
}

console.log(JSON.stringify(byCountry));
