from itertools import groupby

metric = await tools.get_metric(name="cpu")
runs = [len(list(group)) for above, group in groupby(metric["samples"], key=lambda x: x > 50) if above]
print(max(runs, default=0))
