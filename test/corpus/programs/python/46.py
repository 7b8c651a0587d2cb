import csv, io, json
rows = list(csv.DictReader(io.StringIO(await tools.read_file(path="/data/staff.csv"), newline="")))
top = max(rows, key=lambda r: float(r["salary"].replace(",", "")))
print(json.dumps(top["name"]))
