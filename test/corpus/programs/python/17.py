import itertools
import json
from collections import Counter

units = Counter()
for page in itertools.count(1):
    res = await tools.orders_search({"status": "paid", "page": page})
    for order in res["items"]:
        for line in order["lines"]:
            units[line["sku"]] += line["quantity"]
    if page >= res["totalPages"]:
        break

print("Top 3:", units.most_common(3))
print(json.dumps(units.most_common(1)[0][0]))
