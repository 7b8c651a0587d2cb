async function* allCustomers(): AsyncGenerator<Customer> {
  let cursor: string | undefined;
  do {
    const page = await tools.list_customers(cursor ? { cursor, limit: 15 } : { limit: 15 });
    yield* page.customers;
    cursor = page.nextCursor;
  } while (cursor);
}

const ids: number[] = [];
for await (const customer of allCustomers()) {
  if (!customer.email) ids.push(customer.id);
}
console.log(JSON.stringify(ids.sort((a, b) => a - b)));
