async function customerIds(): Promise<number[]> {
  const ids: number[] = [];
  let cursor: string | undefined;
  do {
    const page = await tools.list_customers({ limit: 15, cursor });
    ids.push(...page.customers.map((c) => c.id));
    cursor = page.nextCursor;
  } while (cursor);
  return ids;
}

async function buyerIds(): Promise<Set<number>> {
  const ids = new Set<number>();
  for (let page = 1; ; page++) {
    const { items, totalPages } = await tools["orders.search"]({ page });
    for (const order of items) ids.add(order.customerId);
    if (page >= totalPages) return ids;
  }
}

const [all, buyers] = await Promise.all([customerIds(), buyerIds()]);
console.log(JSON.stringify(all.filter((id) => !buyers.has(id)).sort((a, b) => a - b)));
