async function main(): Promise<void> {
  const referrals = new Map<number, number>();
  let cursor: string | undefined;

  do {
    const page = await tools.list_customers({ limit: 15, ...(cursor ? { cursor } : {}) });
    for (const { referredBy } of page.customers) {
      if (referredBy !== null) {
        referrals.set(referredBy, (referrals.get(referredBy) ?? 0) + 1);
      }
    }
    cursor = page.nextCursor;
  } while (cursor);

  const [[topId]] = [...referrals].sort(([idA, a], [idB, b]) => b - a || idA - idB);
  console.log(JSON.stringify(topId));
}

await main();
