import asyncio
import json


async def load_tiers():
    tiers = {}
    cursor = None
    while True:
        if cursor is None:
            page = await tools.list_customers(limit=15)
        else:
            page = await tools.list_customers(limit=15, cursor=cursor)
        tiers.update({c["id"]: c["tier"] for c in page["customers"]})
        cursor = page.get("nextCursor")
        if cursor is None:
            return tiers


async def load_refunded():
    orders, page = [], 1
    while True:
        res = await tools.orders_search({"status": "refunded", "page": page})
        orders += res["items"]
        if page >= res["totalPages"]:
            return orders
        page += 1


async def main():
    tiers, refunded = await asyncio.gather(load_tiers(), load_refunded())
    counts = dict.fromkeys(("enterprise", "free", "pro"), 0)
    for order in refunded:
        counts[tiers[order["customerId"]]] += 1
    return counts


print(json.dumps(await main()))
