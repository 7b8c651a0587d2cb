const customers: Customer[] = [];
let cursor: string | undefined;
do {
  const res = await tools.list_customers({ limit: 15, cursor });
  customers.push(...res.customers);
  cursor = res.nextCursor;
} while (cursor);

const counts = new Map<string, number>();
for (const { email } of customers) {
  if (!email) continue;
  const domain = email.split("@").at(-1)!.toLowerCase();
  counts.set(domain, (counts.get(domain) ?? 0) + 1);
}
console.log(JSON.stringify(Object.fromEntries(counts)));
