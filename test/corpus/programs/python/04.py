import asyncio, json
cs = await asyncio.gather(*(tools.get_customer(id=i) for i in (3, 14, 25)))
print(json.dumps([c["name"] for c in cs], ensure_ascii=False))
