query = {"from": "2025-03-01", "to": "2025-03-31"}
first = await tools.orders_search(query)
total = len(first["items"])
for page in range(2, first["totalPages"] + 1):
    total += len((await tools.orders_search(query | {"page": page}))["items"])
print(total)
