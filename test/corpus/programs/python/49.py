import hashlib
import json

content = await tools.read_file(path="/docs/guide.md")
print(json.dumps(hashlib.sha256(content.encode("utf-8")).hexdigest()))
