import json
import statistics as st

samples = (await tools.get_metric(name="cpu"))["samples"]
print(json.dumps([round(st.fmean(samples), 2), round(st.pstdev(samples), 2)]))
