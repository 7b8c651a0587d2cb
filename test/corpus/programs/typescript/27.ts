async function mapLimit<T, R>(items: T[], limit: number, fn: (item: T) => Promise<R>): Promise<R[]> {
  const results = new Array<R>(items.length);
  let next = 0;
  const worker = async () => {
    while (next < items.length) {
      const index = next++;
      results[index] = await fn(items[index]);
    }
  };
  await Promise.all(Array.from({ length: limit }, worker));
  return results;
}

async function countPending(customerId: number): Promise<number> {
  let count = 0;
  for (let page = 1; ; page++) {
    const res = await tools["orders.search"]({ customerId, status: "pending", page });
    count += res.items.length;
    if (page >= res.totalPages) return count;
  }
}

const ids = Array.from({ length: 20 }, (_, i) => i + 1);
const counts = await mapLimit(ids, 4, countPending);
console.log(JSON.stringify(counts.reduce((a, b) => a + b, 0)));
