type Order = Awaited<ReturnType<(typeof tools)["orders.search"]>>["items"][number];

const sleep = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));

async function retry<T>(fn: () => Promise<T>, attempts = 8): Promise<T> {
  let lastError: unknown;
  for (let i = 0; i < attempts; i++) {
    try {
      return await fn();
    } catch (e) {
      lastError = e;
      await sleep(100 * (i + 1));
    }
  }
  throw lastError;
}

const orders: Order[] = [];
for (let page = 1; ; page++) {
  const { items, totalPages } = await tools["orders.search"]({ status: "paid", page });
  orders.push(...items);
  if (page >= totalPages) break;
}

const skus = [...new Set(orders.flatMap((o) => o.lines.map((l) => l.sku)))];
const prices = new Map(
  await Promise.all(skus.map(async (sku) => [sku, (await tools.get_product({ sku })).priceCents] as const)),
);

// Sum in integer cents per currency, then convert once.
const cents: Record<string, number> = {};
for (const order of orders) {
  cents[order.currency] ??= 0;
  for (const { sku, quantity } of order.lines) cents[order.currency] += prices.get(sku)! * quantity;
}

let usd = 0;
for (const [currency, amount] of Object.entries(cents)) {
  const rate = currency === "USD" ? 1 : await retry(() => tools.exchange_rate({ currency }));
  console.log(`${currency}: ${amount} cents at ${rate}`);
  usd += (amount / 100) * rate;
}
console.log(JSON.stringify(Number(usd.toFixed(2))));
