import json
from typing import Any, Iterator


def flatten(obj: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in obj.items():
        if isinstance(value, dict) and value:
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


config = json.loads(await tools.read_file(path="/data/config.json"))
print(json.dumps(dict(flatten(config))))
