let n = 0, cursor;
do {
  const r = await tools.list_customers({ limit: 15, ...(cursor && { cursor }) });
  n += r.customers.filter(c => /[^\x00-\x7F]/.test(c.name)).length;
  cursor = r.nextCursor;
} while (cursor);
return n;
