const customers = await Promise.all(
  [...Array(9).keys()].map(i => tools["get-customer"]({ id: i + 1 }))
);

let sent = 0;
for (const { id, name, email } of customers) {
  if (!email) continue;
  const [firstName] = name.trim().split(/\s+/);
  try {
    const res = await tools.send_email({ from: "hi@shop.example", to: [email], subject: `Hello ${firstName}` });
    if (res.ok) sent++;
  } catch (e) {
    console.error(`Could not email customer ${id}: ${(e as Error).message}`);
  }
}
console.log(JSON.stringify(sent));
