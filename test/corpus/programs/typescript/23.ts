function median(values: readonly number[]): number | null {
  if (values.length === 0) return null;
  const sorted = values.toSorted((a, b) => a - b);
  const mid = Math.floor(sorted.length / 2);
  return sorted.length % 2 ? sorted[mid] : (sorted[mid - 1] + sorted[mid]) / 2;
}

async function main() {
  const skus = await tools.list_skus();
  const products = await Promise.all(skus.map((sku) => tools.get_product({ sku })));
  const prices = new Map(products.map((p) => [p.sku, p.priceCents]));

  const values: number[] = [];
  for (let page = 1, pages = 1; page <= pages; page++) {
    const result = await tools["orders.search"]({ page });
    pages = result.totalPages;
    for (const order of result.items) {
      if (order.currency !== "EUR") continue;
      values.push(order.lines.reduce((sum, l) => sum + l.quantity * prices.get(l.sku)!, 0));
    }
  }
  return median(values);
}

console.log(JSON.stringify(await main()));
