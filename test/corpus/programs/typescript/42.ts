const counts: Record<string, number> = {};

async function scan(dir: string): Promise<void> {
  for (const entry of await tools.list_directory({ path: dir })) {
    const path = `${dir}/${entry.name}`;
    if (entry.type === "directory") {
      await scan(path);
      continue;
    }
    const text = await tools.read_file({ path });
    for (const [, level] of text.matchAll(/^\d{4}-\d{2}-\d{2}T\S+ +([A-Z]+) /gm)) {
      counts[level] = (counts[level] || 0) + 1;
    }
  }
}

await scan("/logs");
console.log(JSON.stringify(counts));
