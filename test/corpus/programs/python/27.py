import asyncio
import json

semaphore = asyncio.Semaphore(4)


async def count_pending(customer_id: int) -> int:
    count, page = 0, 1
    while True:
        async with semaphore:
            res = await tools.orders_search({"customerId": customer_id, "status": "pending", "page": page})
        count += len(res["items"])
        if page >= res["totalPages"]:
            return count
        page += 1


counts = await asyncio.gather(*(count_pending(i) for i in range(1, 21)))
print(json.dumps(sum(counts)))
