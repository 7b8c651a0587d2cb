let customer = await tools["get-customer"]({ id: 40 });
const chain = [customer.id];
while (customer.referredBy !== null) {
  if (chain.includes(customer.referredBy)) throw new Error("Cycle: " + chain.join(" -> "));
  customer = await tools["get-customer"]({ id: customer.referredBy });
  chain.push(customer.id);
}
console.log("Chain:", chain.join(" -> "));
console.log(JSON.stringify(customer.id));
