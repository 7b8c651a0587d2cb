const raw = await tools.tracker__list_tickets({ state: "open" });
const tickets = typeof raw === "string" ? JSON.parse(raw) : raw;
console.log(tickets.filter((t: any) => !t.assignee).length);
