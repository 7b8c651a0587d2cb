import json
from functools import lru_cache

parent: dict[int, int | None] = {}
params = {"limit": 15}
while True:
    page = await tools.list_customers(params)
    for c in page["customers"]:
        parent[c["id"]] = c["referredBy"]
    if "nextCursor" not in page:
        break
    params = {**params, "cursor": page["nextCursor"]}


@lru_cache(maxsize=None)
def depth(cid: int) -> int:
    referrer = parent.get(cid)
    return 0 if referrer is None else 1 + depth(referrer)


print(json.dumps(max(map(depth, parent), default=0)))
