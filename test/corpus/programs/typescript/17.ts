const units = new Map<string, number>();
for (let page = 1; ; page++) {
  const res = await tools["orders.search"]({ status: "paid", page });
  for (const { sku, quantity } of res.items.flatMap(o => o.lines)) {
    units.set(sku, (units.get(sku) ?? 0) + quantity);
  }
  if (page >= res.totalPages) break;
}
const ranked = [...units.entries()].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));
inspect(ranked.slice(0, 3));
console.log(JSON.stringify(ranked[0][0]));
