import json
from collections import Counter


async def all_customers():
    out, args = [], {"limit": 15}
    while True:
        res = await tools.list_customers(**args)
        out.extend(res["customers"])
        if not res.get("nextCursor"):
            return out
        args["cursor"] = res["nextCursor"]


refs = Counter(c["referredBy"] for c in await all_customers() if c["referredBy"] is not None)
best = min(refs, key=lambda cid: (-refs[cid], cid))
print(json.dumps(best))
