const filter = { from: "2025-03-01", to: "2025-03-31" };
const first = await tools["orders.search"](filter);
let count = first.items.length;
for (let page = 2; page <= first.totalPages; page++) {
  count += (await tools["orders.search"]({ ...filter, page })).items.length;
}
console.log(count);
