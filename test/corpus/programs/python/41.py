import asyncio
import posixpath


async def count_todos(path: str, kind: str = "directory") -> int:
    if kind == "file":
        text = await tools.read_file(path=path)
        return sum("TODO" in line for line in text.splitlines())
    entries = await tools.list_directory(path=path)
    counts = await asyncio.gather(
        *(count_todos(posixpath.join(path, e["name"]), e["type"]) for e in entries)
    )
    return sum(counts)


print(await count_todos("/"))
