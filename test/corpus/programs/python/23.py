import asyncio
import json
import statistics

first = await tools.orders_search({"page": 1})
rest = await asyncio.gather(*(tools.orders_search({"page": p}) for p in range(2, first["totalPages"] + 1)))
eur = [o for r in [first, *rest] for o in r["items"] if o["currency"] == "EUR"]

skus = list({l["sku"] for o in eur for l in o["lines"]})
prices = {p["sku"]: p["priceCents"] for p in await asyncio.gather(*(tools.get_product(sku=s) for s in skus))}

values = [sum(prices[l["sku"]] * l["quantity"] for l in o["lines"]) for o in eur]
print(json.dumps(statistics.median(values)))
