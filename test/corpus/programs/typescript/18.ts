const cache = new Map<string, Promise<string>>();
const categoryOf = (sku: string): Promise<string> => {
  if (!cache.has(sku)) cache.set(sku, tools.get_product({ sku }).then((p) => p.category));
  return cache.get(sku)!;
};

const lines: { sku: string; quantity: number }[] = [];
let page = 1;
while (true) {
  const { items, totalPages } = await tools["orders.search"]({ status: "paid", page });
  for (const order of items) lines.push(...order.lines);
  if (page++ >= totalPages) break;
}

const categories = await Promise.all(lines.map((l) => categoryOf(l.sku)));
const units = lines.reduce<Record<string, number>>((acc, line, i) => {
  acc[categories[i]] = (acc[categories[i]] ?? 0) + line.quantity;
  return acc;
}, {});

console.log(JSON.stringify(units));
