import { posix } from "node:path";

const queue = ["/"];
const files: string[] = [];
while (queue.length > 0) {
  const dir = queue.shift()!;
  for (const { name, type } of await tools.list_directory({ path: dir })) {
    (type === "directory" ? queue : files).push(posix.join(dir, name));
  }
}

const texts = await Promise.all(files.map((path) => tools.read_file({ path })));
const todos = texts.flatMap((text) => text.split(/\r?\n/)).filter((line) => line.includes("TODO"));
console.log(JSON.stringify(todos.length));
