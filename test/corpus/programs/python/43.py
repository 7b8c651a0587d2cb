import asyncio
import json
import re
from collections import defaultdict
from statistics import mean

PATTERN = re.compile(
    r"(?P<time>\S+) (?P<level>\w+) (?P<method>[A-Z]+) (?P<path>\S+) (?P<status>\d{3}) (?P<ms>\d+(?:\.\d+)?)ms"
)


async def list_files(folder: str) -> list[str]:
    found = []
    for entry in await tools.list_directory(path=folder):
        full = folder + "/" + entry["name"]
        if entry["type"] == "file":
            found.append(full)
        else:
            found.extend(await list_files(full))
    return found


files = await list_files("/logs")
texts = await asyncio.gather(*(tools.read_file(path=f) for f in files))

latencies = defaultdict(list)
for text in texts:
    for m in PATTERN.finditer(text):
        latencies[m["path"]].append(float(m["ms"]))

means = {path: mean(values) for path, values in latencies.items()}
for path, value in sorted(means.items(), key=lambda kv: kv[1], reverse=True)[:5]:
    print(f"{path:<24} {value:8.2f} ms")
print(json.dumps(max(means, key=means.get)))
