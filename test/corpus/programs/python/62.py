import json

deleted = []
for cid in range(35, 41):
    try:
        if (await tools.delete(id=cid))["ok"]:
            deleted.append(cid)
    except ToolCallError as e:
        print(f"Customer {cid} not deleted: {e}")

print(json.dumps(deleted))
