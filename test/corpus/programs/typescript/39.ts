const tickets = await tools.tracker__list_tickets({ state: "all" });
const stats: Record<string, { closed: number; total: number }> = {};

for (const t of tickets) {
  if (!t.assignee) continue;
  const s = (stats[t.assignee] ??= { closed: 0, total: 0 });
  s.total++;
  if (t.state === "closed") s.closed++;
}

const percentages = Object.fromEntries(
  Object.entries(stats).map(([login, { closed, total }]) => [login, Math.round((closed / total) * 10000) / 100])
);
console.log(JSON.stringify(percentages));
