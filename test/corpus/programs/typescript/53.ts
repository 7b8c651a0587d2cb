const events = await tools.list_events({ $top: 5 });
console.log(JSON.stringify(events.map(e => e.kind)));
