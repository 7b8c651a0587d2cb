import asyncio
import json
import posixpath
import re
from urllib.parse import unquote, urlsplit

LINK = re.compile(r"""\[[^\]]*\]\(\s*<?([^)\s>]+)>?(?:\s+["'][^)]*["'])?\s*\)""")


async def walk(folder: str) -> list[str]:
    entries = await tools.list_directory(path=folder)
    files = [posixpath.join(folder, e["name"]) for e in entries if e["type"] == "file"]
    nested = await asyncio.gather(
        *(walk(posixpath.join(folder, e["name"])) for e in entries if e["type"] == "directory")
    )
    return files + [f for group in nested for f in group]


async def main() -> None:
    files = set(await walk("/"))
    docs = sorted(f for f in files if f.startswith("/docs/") and f.lower().endswith((".md", ".markdown")))
    texts = await asyncio.gather(*(tools.read_file(path=d) for d in docs))

    broken = set()
    for doc, text in zip(docs, texts):
        for target in LINK.findall(text):
            url = urlsplit(target)
            if url.scheme or url.netloc or not url.path:
                continue  # external link, or an anchor in the same page
            resolved = posixpath.normpath(posixpath.join(posixpath.dirname(doc), unquote(url.path)))
            if resolved not in files:
                print(f"{doc}: {target} -> {resolved}")
                broken.add(target)

    print(json.dumps(sorted(broken)))


await main()
