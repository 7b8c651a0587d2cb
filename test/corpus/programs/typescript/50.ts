import * as path from "node:path";

const files = new Set<string>();
async function walk(dir: string): Promise<void> {
  const entries = await tools.list_directory({ path: dir });
  await Promise.all(
    entries.map(async ({ name, type }) => {
      const full = path.posix.join(dir, name);
      if (type === "directory") await walk(full);
      else files.add(full);
    }),
  );
}
await walk("/");

const docs = [...files].filter((f) => f.startsWith("/docs/") && /\.(md|markdown)$/i.test(f));
const broken = new Set<string>();

for (const doc of docs) {
  const text = await tools.read_file({ path: doc });
  for (const match of text.matchAll(/\[[^\]]*\]\(\s*([^)\s]+)(?:\s+"[^"]*")?\s*\)/g)) {
    const target = match[1];
    // External URLs and in-page anchors are not links to files.
    if (/^([a-z][a-z0-9+.-]*:|\/\/|#)/i.test(target)) continue;
    const resolved = path.posix.resolve(path.posix.dirname(doc), decodeURI(target.split(/[#?]/)[0]));
    if (!files.has(resolved)) broken.add(target);
  }
}

console.log(JSON.stringify([...broken].sort()));
