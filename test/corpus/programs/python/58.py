import json

customers = []
args = {"limit": 15}
while True:
    page = await tools.list_customers(**args)
    customers.extend(page["customers"])
    if "nextCursor" not in page:
        break
    args["cursor"] = page["nextCursor"]

recipients = list(dict.fromkeys(
    c["email"]
    for c in customers
    if c["tier"] == "enterprise" and c["country"] in {"JP", "DE"} and c["email"]
))

if recipients:
    result = await tools.send_email({"from": "ops@shop.example", "to": recipients, "subject": "Maintenance"})
    assert result["ok"], f"send_email returned {result}"
else:
    print("No matches. Countries seen:", sorted({c["country"] for c in customers}))

print(json.dumps(len(recipients)))
