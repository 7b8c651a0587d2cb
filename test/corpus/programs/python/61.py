import asyncio
import json

TARGET = 15


async def main() -> int:
    skus = await tools.list_skus()
    products = await asyncio.gather(*(tools.get_product(sku=sku) for sku in skus))

    ordered = 0
    for product in products:
        missing = TARGET - product["stock"]
        if missing <= 0:
            continue
        result = await tools.restock(sku=product["sku"], quantity=missing)
        print(f"{product['sku']}: +{missing} ({'ok' if result['ok'] else 'FAILED'})")
        if result["ok"]:
            ordered += missing
    return ordered


print(json.dumps(await main()))
