import asyncio
from datetime import date

first = await tools.orders_search({})
pages = [first] + list(await asyncio.gather(*(tools.orders_search({"page": p}) for p in range(2, first["totalPages"] + 1))))
print(sum(1 for p in pages for o in p["items"] if date.fromisoformat(o["placedAt"][:10]).weekday() >= 5))
