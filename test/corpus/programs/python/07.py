names = []
cursor = None
while True:
    r = await tools.list_customers(limit=15, **({"cursor": cursor} if cursor else {}))
    names += [c["name"] for c in r["customers"]]
    cursor = r.get("nextCursor")
    if cursor is None:
        break
return sum(not n.isascii() for n in names)
