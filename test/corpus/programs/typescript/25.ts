let latest: { id: number; placedAt: string } | undefined;
for (let page = 1; ; page++) {
  const { items, totalPages } = await tools["orders.search"]({ customerId: 7, page });
  for (const order of items) {
    if (!latest || new Date(order.placedAt) > new Date(latest.placedAt)) latest = order;
  }
  if (page >= totalPages) break;
}
console.log(JSON.stringify(latest?.id ?? null));
