n = 0
page = 1
while True:
    res = await tools.orders_search({"page": page})
    n += sum(len({l["sku"] for l in o["lines"]}) < len(o["lines"]) for o in res["items"])
    if page >= res["totalPages"]:
        return n
    page += 1
