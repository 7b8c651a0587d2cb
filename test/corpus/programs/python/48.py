import base64, json
blob = await tools.read_file(path="/data/archive/blob.b64")
print(json.dumps(base64.b64decode(blob).decode("utf-8"), ensure_ascii=False))
