import json
import re
from collections import Counter

raw = await tools.tracker__list_tickets(state="all")
tickets = json.loads(raw) if isinstance(raw, str) else raw

words = Counter()
for t in tickets:
    words.update(re.findall(r"\w+(?:'\w+)?", t["title"].lower()))

ranked = sorted(words.items(), key=lambda kv: (-kv[1], kv[0]))
print(ranked[:8])
print(json.dumps([w for w, _ in ranked[:3]]))
