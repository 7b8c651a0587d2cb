import asyncio
products = await asyncio.gather(*[tools.get_product(sku=s) for s in await tools.list_skus()])
print(sum(p["priceCents"] * p["stock"] for p in products))
