const skus = await tools.list_skus({});
const products = await Promise.all(skus.map((sku) => tools.get_product({ sku })));
products.sort((a, b) => a.priceCents - b.priceCents || a.sku.localeCompare(b.sku));

const cheapest: Record<string, string> = {};
for (const { category, sku } of products) cheapest[category] ??= sku;

console.log(JSON.stringify(cheapest));
