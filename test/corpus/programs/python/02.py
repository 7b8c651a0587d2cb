import json
from collections import Counter

counts = Counter()
cursor = None
while True:
    kwargs = {"limit": 15}
    if cursor:
        kwargs["cursor"] = cursor
    page = await tools.list_customers(**kwargs)
    counts.update(c["country"] for c in page["customers"])
    cursor = page.get("nextCursor")
    if not cursor:
        break

print(json.dumps(dict(sorted(counts.items()))))
