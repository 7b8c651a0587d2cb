import json
from collections import Counter
from itertools import chain

tickets = await tools.tracker__list_tickets(state="all")
counts = Counter(chain.from_iterable(t["labels"] for t in tickets))
print(json.dumps(dict(counts.most_common())))
