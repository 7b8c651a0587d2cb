import asyncio, json

skus = await tools.list_skus()
products = await asyncio.gather(*(tools.get_product(sku=s) for s in skus))

cheapest = {}
for p in sorted(products, key=lambda p: (p["priceCents"], p["sku"])):
    cheapest.setdefault(p["category"], p["sku"])

print(json.dumps(cheapest, sort_keys=True))
