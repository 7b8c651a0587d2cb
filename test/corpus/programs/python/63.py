top = 100
while len(events := await tools.list_events({"$top": top})) >= top:
    top *= 4

buys = [e["id"] for e in events if e["kind"] == "buy"]
for event_id in buys:
    await tools.archive_event(id=event_id)
print(len(buys))
