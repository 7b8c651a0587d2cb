import asyncio
import json

try:
    product = await asyncio.wait_for(tools.get_product(sku="SKU-004"), timeout=30)
except asyncio.TimeoutError:
    print("Gave up after 30 seconds")
    print(json.dumps(None))
else:
    print(json.dumps(product["stock"]))
