import json

files = []
stack = ["/"]
while stack:
    folder = stack.pop()
    for entry in await tools.list_directory(path=folder):
        path = f"{folder.rstrip('/')}/{entry['name']}"
        (stack if entry["type"] == "directory" else files).append(path)

print(json.dumps(sorted(files)))
