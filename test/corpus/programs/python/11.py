import asyncio, json
from collections import Counter

first = await tools.orders_search({"page": 1})
rest = await asyncio.gather(*[tools.orders_search({"page": p}) for p in range(2, first["totalPages"] + 1)])
print(json.dumps(Counter(o["status"] for page in [first, *rest] for o in page["items"])))
