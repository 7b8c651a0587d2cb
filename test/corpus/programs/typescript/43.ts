const LINE = /^\S+\s+\w+\s+[A-Z]+\s+(?<path>\S+)\s+\d{3}\s+(?<ms>\d+(?:\.\d+)?)ms/;

async function* logLines(dir: string): AsyncIterable<string> {
  for (const { name, type } of await tools.list_directory({ path: dir })) {
    const path = `${dir}/${name}`;
    if (type === "directory") yield* logLines(path);
    else yield* (await tools.read_file({ path })).split("\n");
  }
}

const latencies: Record<string, number[]> = {};
for await (const line of logLines("/logs")) {
  const groups = LINE.exec(line)?.groups;
  if (groups) (latencies[groups.path] ||= []).push(Number(groups.ms));
}

const means = Object.entries(latencies)
  .map(([path, xs]) => ({ path, mean: xs.reduce((a, b) => a + b) / xs.length }))
  .sort((a, b) => b.mean - a.mean);

console.table(means.slice(0, 5));
console.log(JSON.stringify(means[0].path));
