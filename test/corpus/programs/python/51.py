import json
from collections import Counter, deque
from pathlib import PurePosixPath

counts = Counter()
queue = deque([PurePosixPath("/")])
while queue:
    folder = queue.popleft()
    for entry in await tools.list_directory(path=str(folder)):
        path = folder / entry["name"]
        match entry["type"]:
            case "directory":
                queue.append(path)
            case "file":
                counts[path.suffix] += 1

print(json.dumps(dict(counts), sort_keys=True))
