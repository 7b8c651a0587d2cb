import math, re

lat = []
dirs = ["/logs"]
while dirs:
    d = dirs.pop()
    for e in await tools.list_directory(path=d):
        p = f"{d}/{e['name']}"
        if e["type"] == "directory":
            dirs.append(p)
        else:
            text = await tools.read_file(path=p)
            lat += map(int, re.findall(r" (\d+)ms\s*$", text, re.M))

lat.sort()
print(lat[math.ceil(len(lat) * 95 / 100) - 1])
