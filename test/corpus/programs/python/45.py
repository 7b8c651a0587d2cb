import csv
import io
import json
from collections import defaultdict
from decimal import Decimal

text = await tools.read_file(path="/data/staff.csv")

totals = defaultdict(Decimal)
for row in csv.DictReader(io.StringIO(text)):
    totals[row["team"]] += Decimal(row["salary"].replace(",", ""))

print(json.dumps({team: int(v) if v == int(v) else float(v) for team, v in totals.items()}))
