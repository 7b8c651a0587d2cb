const customers: Customer[] = [];
let cursor: string | undefined;
do {
  const page = await tools.list_customers({ limit: 15, ...(cursor ? { cursor } : {}) });
  customers.push(...page.customers);
  cursor = page.nextCursor;
} while (cursor);

const to = [
  ...new Set(
    customers
      .filter((c) => c.tier === "enterprise" && ["JP", "DE"].includes(c.country))
      .map((c) => c.email)
      .filter((email): email is string => Boolean(email)),
  ),
];

if (to.length > 0) {
  const { ok } = await tools.send_email({ from: "ops@shop.example", to, subject: "Maintenance" });
  if (!ok) throw new Error("The email was not sent");
}
console.log(JSON.stringify(to.length));
