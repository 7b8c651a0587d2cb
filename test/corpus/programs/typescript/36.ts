const res = await tools.tracker__list_tickets({ state: "all" });
const tickets = (typeof res === "string" ? JSON.parse(res) : res) as Array<{ title: string }>;

const freq = new Map<string, number>();
for (const { title } of tickets) {
  for (const word of title.toLowerCase().match(/[\p{L}\p{N}']+/gu) ?? []) {
    freq.set(word, (freq.get(word) ?? 0) + 1);
  }
}

const ranked = Array.from(freq).sort(([wa, a], [wb, b]) => b - a || wa.localeCompare(wb));
console.log(ranked.slice(0, 6));
console.log(JSON.stringify(ranked.slice(0, 3).map(([word]) => word)));
