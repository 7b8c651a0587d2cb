import asyncio
import json

orders = []
page = 1
while True:
    res = await tools.orders_search({"status": "paid", "page": page})
    orders.extend(o for o in res["items"] if o["currency"] == "USD")
    if page >= res["totalPages"]:
        break
    page += 1

skus = sorted({line["sku"] for o in orders for line in o["lines"]})
products = await asyncio.gather(*(tools.get_product(sku=s) for s in skus))
price = {p["sku"]: p["priceCents"] for p in products}

total = sum(price[line["sku"]] * line["quantity"] for o in orders for line in o["lines"])
print(json.dumps(total))
