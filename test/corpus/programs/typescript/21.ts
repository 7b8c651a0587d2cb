const formatter = new Intl.DateTimeFormat("en-US", {
  timeZone: "America/New_York",
  hour: "numeric",
  hourCycle: "h23",
});

function newYorkHour(iso: string): number {
  const part = formatter.formatToParts(new Date(iso)).find((p) => p.type === "hour");
  return Number(part!.value);
}

let count = 0;
for (let page = 1; ; page++) {
  const { items, totalPages } = await tools["orders.search"]({ page });
  for (const order of items) {
    const hour = newYorkHour(order.placedAt);
    if (hour >= 9 && hour < 17) count++;
  }
  if (page >= totalPages) break;
}
console.log(JSON.stringify(count));
