import asyncio
import json

MAX_ATTEMPTS = 7


async def rate(currency):
    last_error = None
    for attempt in range(MAX_ATTEMPTS):
        try:
            return await tools.exchange_rate(currency=currency)
        except ToolCallError as e:
            last_error = e
            await asyncio.sleep(0.05 * 2**attempt)
    raise RuntimeError(f"No rate for {currency} after {MAX_ATTEMPTS} attempts") from last_error


eur, jpy = await asyncio.gather(rate("EUR"), rate("JPY"))
print(json.dumps({"EUR": eur, "JPY": jpy}))
