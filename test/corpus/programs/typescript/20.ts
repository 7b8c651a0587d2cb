let weekend = 0;
for (let page = 1, last = 1; page <= last; page++) {
  const { items, totalPages } = await tools["orders.search"]({ page });
  last = totalPages;
  weekend += items.filter(o => [0, 6].includes(new Date(o.placedAt).getUTCDay())).length;
}
inspect(weekend);
