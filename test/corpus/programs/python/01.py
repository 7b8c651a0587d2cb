count = 0
args = {"limit": 15}
while True:
    page = await tools.list_customers(**args)
    count += len(page["customers"])
    if "nextCursor" not in page:
        break
    args["cursor"] = page["nextCursor"]
print(count)
