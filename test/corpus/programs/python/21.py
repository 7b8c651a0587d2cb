import asyncio
import json
from datetime import datetime
from zoneinfo import ZoneInfo

NEW_YORK = ZoneInfo("America/New_York")


def in_business_hours(timestamp: str) -> bool:
    local = datetime.fromisoformat(timestamp.replace("Z", "+00:00")).astimezone(NEW_YORK)
    return 9 <= local.hour < 17


first = await tools.orders_search({"page": 1})
others = await asyncio.gather(
    *(tools.orders_search({"page": p}) for p in range(2, first["totalPages"] + 1))
)
orders = [o for page in (first, *others) for o in page["items"]]

print(json.dumps(sum(in_business_hours(o["placedAt"]) for o in orders)))
