import asyncio, json

results = await asyncio.gather(
    *(tools.get_product(sku=s) for s in ["SKU-001", "SKU-999", "SKU-002"]),
    return_exceptions=True,
)
print(json.dumps([None if isinstance(r, Exception) else r["priceCents"] for r in results]))
