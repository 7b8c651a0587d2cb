import asyncio, json
from collections import defaultdict

first, skus = await asyncio.gather(tools.orders_search({"status": "paid"}), tools.list_skus())
rest, products = await asyncio.gather(
    asyncio.gather(*[tools.orders_search({"status": "paid", "page": p}) for p in range(2, first["totalPages"] + 1)]),
    asyncio.gather(*[tools.get_product(sku=s) for s in skus]),
)
category = {p["sku"]: p["category"] for p in products}

units = defaultdict(int)
for page in [first, *rest]:
    for o in page["items"]:
        for l in o["lines"]:
            units[category[l["sku"]]] += l["quantity"]

print(json.dumps(units, sort_keys=True))
