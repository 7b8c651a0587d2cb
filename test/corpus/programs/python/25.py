import json
from operator import itemgetter

r = await tools.orders_search({"customerId": 7})
orders = r["items"]
for p in range(2, r["totalPages"] + 1):
    orders += (await tools.orders_search({"customerId": 7, "page": p}))["items"]

latest = max(orders, key=itemgetter("placedAt"), default=None)
print(json.dumps(latest["id"] if latest else None))
