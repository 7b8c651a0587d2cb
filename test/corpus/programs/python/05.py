import asyncio
import json


async def exists(customer_id: int) -> bool:
    try:
        await tools.get_customer(id=customer_id)
    except ToolCallError as e:
        print(f"{customer_id}: {e}")
        return False
    return True


ids = range(38, 45)
found = await asyncio.gather(*map(exists, ids))
print(json.dumps([i for i, ok in zip(ids, found) if not ok]))
