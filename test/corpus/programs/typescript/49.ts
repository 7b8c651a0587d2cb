import { createHash } from "node:crypto";

const content = await tools.read_file({ path: "/docs/guide.md" });
console.log(JSON.stringify(createHash("sha256").update(content, "utf8").digest("hex")));
