const TARGET = 15;

async function main(): Promise<number> {
  const skus = await tools.list_skus();
  const products = await Promise.all(skus.map((sku) => tools.get_product({ sku })));

  let ordered = 0;
  for (const { sku, stock } of products.filter((p) => p.stock < TARGET)) {
    const quantity = TARGET - stock;
    const result = await tools.restock({ sku, quantity });
    console.log(`${sku}: ${stock} + ${quantity}${result.ok ? "" : " (failed)"}`);
    if (result.ok) ordered += quantity;
  }
  return ordered;
}

const total = await main();
console.log(JSON.stringify(total));
