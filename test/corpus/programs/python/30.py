import asyncio
import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Product:
    sku: str
    category: str
    price_cents: int
    stock: int

    @classmethod
    async def fetch(cls, sku: str) -> "Product":
        data = await tools.get_product(sku=sku)
        return cls(
            sku=data["sku"],
            category=data["category"],
            price_cents=data["priceCents"],
            stock=data["stock"],
        )

    def stock_value(self) -> int:
        """Value of the units in stock, in cents."""
        return self.price_cents * self.stock


skus = await tools.list_skus()
products = await asyncio.gather(*(Product.fetch(sku) for sku in skus))
best = max(products, key=Product.stock_value)
print(f"{best!r} is worth {best.stock_value()} cents")
print(json.dumps(best.sku))
