const MS_PER_HOUR = 3_600_000;
const times: number[] = [];

for (let page = 1; ; page++) {
  const res = await tools["orders.search"]({ page });
  times.push(...res.items.map((o) => Date.parse(o.placedAt)));
  if (page >= res.totalPages) break;
}
times.sort((a, b) => a - b);

let longest = 0;
for (let i = 1; i < times.length; i++) {
  longest = Math.max(longest, times[i] - times[i - 1]);
}
console.log(JSON.stringify(longest / MS_PER_HOUR));
