s = (await tools.get_metric(name="cpu"))["samples"]
hours = [s[i:i + 4] for i in range(0, len(s), 4)]
means = [sum(h) / len(h) for h in hours]
print(means.index(max(means)))
