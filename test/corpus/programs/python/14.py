import asyncio
import json
from collections import defaultdict


async def paid_orders() -> list[dict]:
    first = await tools.orders_search({"status": "paid"})
    rest = await asyncio.gather(
        *(tools.orders_search({"status": "paid", "page": p}) for p in range(2, first["totalPages"] + 1))
    )
    return [order for page in (first, *rest) for order in page["items"]]


async def get_rate(currency: str, attempts: int = 8) -> float:
    if currency == "USD":
        return 1.0
    for attempt in range(attempts):
        try:
            return await tools.exchange_rate(currency=currency)
        except ToolCallError:
            if attempt == attempts - 1:
                raise
            await asyncio.sleep(0.1 * (attempt + 1))


async def main() -> None:
    orders = await paid_orders()
    skus = {line["sku"] for order in orders for line in order["lines"]}
    products = await asyncio.gather(*(tools.get_product(sku=sku) for sku in skus))
    prices = {p["sku"]: p["priceCents"] for p in products}

    cents = defaultdict(int)
    for order in orders:
        for line in order["lines"]:
            cents[order["currency"]] += prices[line["sku"]] * line["quantity"]

    rates = dict(zip(cents, await asyncio.gather(*(get_rate(c) for c in cents))))
    for currency, amount in cents.items():
        print(f"{currency}: {amount:,} cents at {rates[currency]}")

    total = sum(amount / 100 * rates[currency] for currency, amount in cents.items())
    print(json.dumps(round(total, 2)))


await main()
