import json

tickets = await tools.tracker__list_tickets(state="open")
open_numbers = {t["number"] for t in tickets}
blocked = sorted(t["number"] for t in tickets if open_numbers.intersection(t["blockedBy"]))
print(json.dumps(blocked))
