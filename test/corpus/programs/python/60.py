import json

tickets = await tools.tracker__list_tickets(state="open")
if isinstance(tickets, str):
    tickets = json.loads(tickets)

numbers = sorted(t["number"] for t in tickets if not t["assignee"])
for number in numbers:
    res = await tools.tracker__update_ticket(number=number, changes={"assignee": "kim"})
    if not res["ok"]:
        raise RuntimeError(f"Could not assign ticket {number}")

print(json.dumps(numbers))
