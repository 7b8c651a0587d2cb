const customers = await Promise.all([3, 14, 25].map(id => tools["get-customer"]({ id })));
console.log(JSON.stringify(customers.map(c => c.name)));
