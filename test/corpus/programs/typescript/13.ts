const first = await tools["orders.search"]({ status: "paid", page: 1 });
const rest = await Promise.all(
  Array.from({ length: Math.max(0, first.totalPages - 1) }, (_, i) =>
    tools["orders.search"]({ status: "paid", page: i + 2 })
  )
);
const lines = [first, ...rest]
  .flatMap(p => p.items)
  .filter(o => o.currency === "USD")
  .flatMap(o => o.lines);

const skus = [...new Set(lines.map(l => l.sku))];
const products = await Promise.all(skus.map(sku => tools.get_product({ sku })));
const price = Object.fromEntries(products.map(p => [p.sku, p.priceCents]));

console.log(JSON.stringify(lines.reduce((sum, l) => sum + l.quantity * price[l.sku], 0)));
