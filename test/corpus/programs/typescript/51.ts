import path from "path";

const counts: Record<string, number> = {};
const stack: string[] = ["/"];

while (stack.length) {
  const dir = stack.pop() as string;
  for (const entry of await tools.list_directory({ path: dir })) {
    if (entry.type === "directory") {
      stack.push(path.join(dir, entry.name));
    } else {
      const ext = path.extname(entry.name);
      counts[ext] = (counts[ext] ?? 0) + 1;
    }
  }
}

console.log(JSON.stringify(counts));
