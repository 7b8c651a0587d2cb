import json


async def iter_customers():
    page = await tools.list_customers(limit=15)
    while True:
        for customer in page["customers"]:
            yield customer
        if "nextCursor" not in page:
            return
        page = await tools.list_customers(limit=15, cursor=page["nextCursor"])


ids = [c["id"] async for c in iter_customers() if not c["email"]]
print(json.dumps(sorted(ids)))
