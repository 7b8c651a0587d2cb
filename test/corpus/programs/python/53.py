events = await tools.list_events({"$top": 5})
return [e["kind"] for e in events]
