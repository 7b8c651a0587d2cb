import json
import re
from collections import Counter

LINE = re.compile(r"^\d{4}-\d\d-\d\dT\S+\s+([A-Z]+)\s")
levels = Counter()
skipped = 0


async def scan(folder):
    global skipped
    for entry in await tools.list_directory(path=folder):
        path = f"{folder}/{entry['name']}"
        if entry["type"] == "directory":
            await scan(path)
            continue
        for line in (await tools.read_file(path=path)).splitlines():
            if m := LINE.match(line):
                levels[m.group(1)] += 1
            elif line.strip():
                skipped += 1


await scan("/logs")
if skipped:
    print(f"Skipped {skipped} lines that did not match")
print(json.dumps(levels, sort_keys=True))
