import json
from collections import Counter

page = await tools.list_customers(limit=15)
customers = list(page["customers"])
while cursor := page.get("nextCursor"):
    page = await tools.list_customers(limit=15, cursor=cursor)
    customers.extend(page["customers"])

domains = Counter(c["email"].rsplit("@", 1)[-1].lower() for c in customers if c["email"])
print(json.dumps(domains, sort_keys=True))
