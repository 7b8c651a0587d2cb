const results = await Promise.allSettled(
  ["SKU-001", "SKU-999", "SKU-002"].map(sku => tools.get_product({ sku }))
);
console.log(JSON.stringify(results.map(r => (r.status === "fulfilled" ? r.value.priceCents : null))));
