type Ticket = { number: number; blockedBy?: number[] };

const raw = await tools.tracker__list_tickets({ state: "all" });
const tickets: Ticket[] = typeof raw === "string" ? JSON.parse(raw) : raw;
const blockers = new Map(tickets.map((t) => [t.number, t.blockedBy ?? []]));

const memo = new Map<number, number>();
const visiting = new Set<number>();

function chainLength(n: number): number {
  if (!blockers.has(n)) return 0;
  if (memo.has(n)) return memo.get(n)!;
  if (visiting.has(n)) throw new Error(`blockedBy cycle through #${n}`);
  visiting.add(n);
  const length = 1 + Math.max(0, ...blockers.get(n)!.map(chainLength));
  visiting.delete(n);
  memo.set(n, length);
  return length;
}

console.log(JSON.stringify(Math.max(0, ...tickets.map((t) => chainLength(t.number)))));
