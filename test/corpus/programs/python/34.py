import json

tickets = await tools.tracker__list_tickets(state="open")
if isinstance(tickets, str):
    tickets = json.loads(tickets)
print(sum(1 for t in tickets if t["assignee"] is None))
