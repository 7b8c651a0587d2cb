const counts: Record<Status, number> = { paid: 0, pending: 0, refunded: 0 };
for (let page = 1, total = 1; page <= total; page++) {
  const res = await tools["orders.search"]({ page });
  total = res.totalPages;
  for (const order of res.items) counts[order.status]++;
}
console.log(JSON.stringify(counts));
