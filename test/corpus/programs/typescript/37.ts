interface Ticket {
  number: number;
  title: string;
  state: "open" | "closed";
  labels: string[];
  assignee: string | null;
  blockedBy: number[];
}

const open: Ticket[] = await tools.tracker__list_tickets({ state: "open" });
const openNumbers = new Set(open.map((t) => t.number));
const blocked = open
  .filter((t) => t.blockedBy.some((n) => openNumbers.has(n)))
  .map((t) => t.number)
  .sort((a, b) => a - b);

console.log(JSON.stringify(blocked));
