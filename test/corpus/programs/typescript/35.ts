const tickets: { labels: string[] }[] = await tools.tracker__list_tickets({ state: "all" });
const counts: Record<string, number> = {};
for (const ticket of tickets) {
  for (const label of new Set(ticket.labels)) counts[label] = (counts[label] ?? 0) + 1;
}
console.log(JSON.stringify(counts));
