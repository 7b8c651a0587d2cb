const raw = await tools.tracker__list_tickets({ state: "open" });
const tickets: { number: number; assignee: string | null }[] = Array.isArray(raw) ? raw : JSON.parse(raw);

const assigned: number[] = [];
for (const { number, assignee } of tickets) {
  if (assignee) continue;
  const { ok } = await tools.tracker__update_ticket({ number, changes: { assignee: "kim" } });
  if (ok) assigned.push(number);
  else console.warn(`Ticket ${number} was not updated`);
}
console.log(JSON.stringify(assigned.sort((a, b) => a - b)));
