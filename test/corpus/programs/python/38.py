import json

tickets = await tools.tracker__list_tickets(state="all")
if isinstance(tickets, str):
    tickets = json.loads(tickets)

blockers = {t["number"]: t.get("blockedBy") or [] for t in tickets}
memo = {}
visiting = set()


def chain_length(n):
    if n in memo:
        return memo[n]
    if n in visiting:
        raise ValueError(f"blockedBy cycle through ticket #{n}")
    visiting.add(n)
    memo[n] = 1 + max((chain_length(b) for b in blockers[n] if b in blockers), default=0)
    visiting.remove(n)
    return memo[n]


print(json.dumps(max((chain_length(n) for n in blockers), default=0)))
