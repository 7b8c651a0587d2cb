import json
from collections import Counter

counts = Counter()
page, pages = 1, 1
while page <= pages:
    r = await tools.orders_search({"page": page})
    pages = r["totalPages"]
    for o in r["items"]:
        counts[o["customerId"]] += 1
    page += 1

ranked = sorted(counts.items(), key=lambda kv: (-kv[1], kv[0]))
print(json.dumps([cid for cid, _ in ranked[:3]]))
