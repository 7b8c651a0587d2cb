const refunded = [];
for (let page = 1; ; page++) {
  const r = await tools["orders.search"]({ status: "refunded", page });
  refunded.push(...r.items);
  if (page >= r.totalPages) break;
}

const ids = [...new Set(refunded.map(o => o.customerId))];
const customers = await Promise.all(ids.map(id => tools["get-customer"]({ id })));
const tierOf = new Map(customers.map(c => [c.id, c.tier]));

const result = { enterprise: 0, free: 0, pro: 0 } satisfies Record<Customer["tier"], number>;
for (const o of refunded) result[tierOf.get(o.customerId)!] += 1;
console.log(JSON.stringify(result));
