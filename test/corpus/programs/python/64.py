import csv
import io
import json
from collections import Counter

tiers = Counter()
request = {"limit": 15}
while True:
    page = await tools.list_customers(request)
    tiers.update(c["tier"] for c in page["customers"])
    if not (cursor := page.get("nextCursor")):
        break
    request["cursor"] = cursor

buffer = io.StringIO()
writer = csv.writer(buffer, lineterminator="\n")
writer.writerow(["tier", "count"])
writer.writerows(sorted(tiers.items()))

result = await tools.write_file(path="/out/tiers.csv", content=buffer.getvalue())
if not result["ok"]:
    raise RuntimeError("write_file did not succeed")

print(buffer.getvalue(), end="")
print(json.dumps(len(tiers)))
