// There is no paging, so raise $top until the list comes back short.
let $top = 1000;
let events = await tools.list_events({ $top });
while (events.length === $top) {
  $top *= 10;
  events = await tools.list_events({ $top });
}

const max = events.map((e) => BigInt(e.id)).reduce((a, b) => (b > a ? b : a));
console.log(JSON.stringify(max.toString()));
