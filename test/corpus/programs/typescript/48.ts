const b64 = await tools.read_file({ path: "/data/archive/blob.b64" });
console.log(JSON.stringify(Buffer.from(b64.trim(), "base64").toString("utf8")));
