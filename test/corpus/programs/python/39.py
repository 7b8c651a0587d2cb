import json
from collections import defaultdict

tickets = await tools.tracker__list_tickets(state="all")

states: defaultdict[str, list[str]] = defaultdict(list)
for ticket in tickets:
    if ticket["assignee"] is not None:
        states[ticket["assignee"]].append(ticket["state"])

result = {who: round(100 * s.count("closed") / len(s), 2) for who, s in sorted(states.items())}
print(json.dumps(result))
