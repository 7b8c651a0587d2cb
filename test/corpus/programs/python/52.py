import json

# No paging here, so raise $top until the list comes back short.
top = 100
while True:
    events = await tools.list_events({"$top": top})
    if len(events) < top:
        break
    top *= 10

print(len(events), "events")
print(json.dumps(str(max(int(e["id"]) for e in events))))
