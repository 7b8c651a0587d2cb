const ids = Array.from({ length: 7 }, (_, i) => 38 + i);
const missing: number[] = [];

await Promise.all(
  ids.map(async (id) => {
    try {
      await tools["get-customer"]({ id });
    } catch (err) {
      if (!(err instanceof ToolCallError)) throw err;
      console.log(`${id}: ${err.message}`);
      missing.push(id);
    }
  }),
);

console.log(JSON.stringify(missing.sort((a, b) => a - b)));
