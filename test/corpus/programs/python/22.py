import json
from datetime import datetime, timedelta
from itertools import pairwise

times = []
page = total_pages = 1
while page <= total_pages:
    res = await tools.orders_search({"page": page})
    total_pages = res["totalPages"]
    times.extend(datetime.fromisoformat(o["placedAt"].replace("Z", "+00:00")) for o in res["items"])
    page += 1

times.sort()
start, end = max(pairwise(times), key=lambda pair: pair[1] - pair[0])
print(f"Longest gap: {start.isoformat()} to {end.isoformat()}")
print(json.dumps((end - start) / timedelta(hours=1)))
