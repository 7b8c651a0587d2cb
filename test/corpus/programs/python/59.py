import asyncio

customers = await asyncio.gather(*(tools.get_customer(id=i) for i in range(1, 10)))

sent = 0
for c in customers:
    if not c["email"]:
        continue
    first_name = c["name"].split()[0]
    try:
        res = await tools.send_email({
            "from": "hi@shop.example",
            "to": [c["email"]],
            "subject": f"Hello {first_name}",
        })
    except ToolCallError as err:
        print(f"{err.toolName} failed for customer {c['id']}: {err}")
        continue
    if res["ok"]:
        sent += 1

print(sent)
