import json

months = {}
page = 1
while True:
    r = await tools.orders_search(page=page)
    for o in r["items"]:
        key = o["placedAt"][:7]
        months[key] = months.get(key, 0) + 1
    if page >= r["totalPages"]:
        break
    page += 1
print(json.dumps(months, sort_keys=True))
