const skus = await tools.list_skus();
const products = await Promise.all(skus.map(sku => tools.get_product({ sku })));
inspect(products.reduce((sum, p) => sum + p.priceCents * p.stock, 0));
