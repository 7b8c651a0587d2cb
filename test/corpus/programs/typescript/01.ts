let count = 0;
let cursor: string | undefined;
do {
  const page = await tools.list_customers({ limit: 15, ...(cursor ? { cursor } : {}) });
  count += page.customers.length;
  cursor = page.nextCursor;
} while (cursor);
console.log(JSON.stringify(count));
