import asyncio
import json


async def customer_ids() -> set[int]:
    ids: set[int] = set()
    args = {"limit": 15}
    while True:
        page = await tools.list_customers(**args)
        ids |= {c["id"] for c in page["customers"]}
        if "nextCursor" not in page:
            return ids
        args["cursor"] = page["nextCursor"]


async def buyer_ids() -> set[int]:
    first = await tools.orders_search()
    rest = await asyncio.gather(*(tools.orders_search({"page": n}) for n in range(2, first["totalPages"] + 1)))
    return {o["customerId"] for page in [first] + rest for o in page["items"]}


everyone, buyers = await asyncio.gather(customer_ids(), buyer_ids())
print(json.dumps(sorted(everyone - buyers)))
