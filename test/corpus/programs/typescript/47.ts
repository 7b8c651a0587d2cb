type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

function isObject(value: Json): value is { [key: string]: Json } {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function flatten(obj: { [key: string]: Json }, prefix = "", out: Record<string, Json> = {}) {
  for (const [key, value] of Object.entries(obj)) {
    if (isObject(value) && Object.keys(value).length > 0) flatten(value, `${prefix}${key}.`, out);
    else out[prefix + key] = value;
  }
  return out;
}

const config = JSON.parse(await tools.read_file({ path: "/data/config.json" }));
console.log(JSON.stringify(flatten(config)));
