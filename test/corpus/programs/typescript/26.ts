const search = tools["orders.search"];
const { items, totalPages } = await search({ page: 1 });
for (let page = 2; page <= totalPages; page++) items.push(...(await search({ page })).items);
return items.filter(({ lines }) => new Set(lines.map(l => l.sku)).size < lines.length).length;
