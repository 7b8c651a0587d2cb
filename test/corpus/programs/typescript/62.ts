const deleted: number[] = [];
for (let id = 35; id <= 40; id++) {
  try {
    const { ok } = await tools.delete({ id });
    if (ok) deleted.push(id);
  } catch (err: unknown) {
    if (err instanceof ToolCallError) console.log(`Customer ${id} not deleted: ${err.message}`);
    else throw err;
  }
}
console.log(JSON.stringify(deleted));
