const first = await tools["orders.search"]({});
const pending = [];
for (let page = 2; page <= first.totalPages; page++) pending.push(tools["orders.search"]({ page }));
const orders = [first, ...(await Promise.all(pending))].flatMap(p => p.items);

const byMonth: { [month: string]: number } = {};
for (const month of orders.map(o => o.placedAt.slice(0, 7)).sort()) {
  byMonth[month] = (byMonth[month] ?? 0) + 1;
}
console.log(JSON.stringify(byMonth));
