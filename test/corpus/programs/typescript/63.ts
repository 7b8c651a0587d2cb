async function listAllEvents($top = 1000): Promise<{ id: Id; kind: string }[]> {
  const events = await tools.list_events({ $top });
  return events.length < $top ? events : listAllEvents($top * 10);
}

const buys = (await listAllEvents()).filter(e => e.kind === "buy");
for (const { id } of buys) {
  // Pass the id as it came: it may be a bigint.
  await tools.archive_event({ id });
}
console.log(JSON.stringify(buys.length));
