const text = (await tools.read_file({ path: "/data/staff.csv" })).trim() + "\n";

// A field is quoted ("" is a quote) or bare, and ends at a comma or a line end.
const rows: string[][] = [];
let row: string[] = [];
for (const [, quoted, bare, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n)/g)) {
  row.push(quoted !== undefined ? quoted.replace(/""/g, '"') : bare);
  if (end !== ",") {
    rows.push(row);
    row = [];
  }
}

const header = rows.shift()!;
const staff = rows
  .filter(r => r.length === header.length)
  .map(r => Object.fromEntries(header.map((h, i) => [h, r[i]])));
const pay = (p: Record<string, string>) => parseFloat(p.salary.replace(/[^\d.]/g, ""));
const best = staff.reduce((a, b) => (pay(b) > pay(a) ? b : a));
console.log(JSON.stringify(best.name));
