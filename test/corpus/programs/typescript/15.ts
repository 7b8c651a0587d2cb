const counts: Record<number, number> = {};
let page = 1, totalPages = 1;
do {
  const r = await tools["orders.search"]({ page });
  totalPages = r.totalPages;
  r.items.forEach(o => { counts[o.customerId] = (counts[o.customerId] || 0) + 1; });
} while (++page <= totalPages);

const top = Object.entries(counts)
  .map(([id, n]) => ({ id: Number(id), n }))
  .sort((a, b) => b.n - a.n || a.id - b.id)
  .slice(0, 3);
console.log(JSON.stringify(top.map(t => t.id)));
