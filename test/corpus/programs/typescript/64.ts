const counts: Partial<Record<Customer["tier"], number>> = {};
let cursor: string | undefined;
do {
  const { customers, nextCursor } = await tools.list_customers({ limit: 15, cursor });
  for (const { tier } of customers) counts[tier] = (counts[tier] ?? 0) + 1;
  cursor = nextCursor;
} while (cursor !== undefined);

const rows = Object.entries(counts)
  .sort(([a], [b]) => a.localeCompare(b))
  .map(([tier, count]) => `${tier},${count}`);

const { ok } = await tools.write_file({
  path: "/out/tiers.csv",
  content: ["tier,count", ...rows].join("\n") + "\n",
});
if (!ok) throw new Error("Could not write /out/tiers.csv");
console.log(JSON.stringify(rows.length));
