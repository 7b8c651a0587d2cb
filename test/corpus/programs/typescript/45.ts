function parseCsv(text: string): string[][] {
  const rows: string[][] = [];
  let row: string[] = [];
  let field = "";
  let quoted = false;

  for (let i = 0; i < text.length; i++) {
    const ch = text[i];
    if (quoted) {
      if (ch !== '"') field += ch;
      else if (text[i + 1] === '"') field += text[++i];
      else quoted = false;
      continue;
    }
    switch (ch) {
      case '"':
        quoted = true;
        break;
      case ",":
        row.push(field);
        field = "";
        break;
      case "\n":
        rows.push([...row, field]);
        row = [];
        field = "";
        break;
      case "\r":
        break;
      default:
        field += ch;
    }
  }
  if (field || row.length) rows.push([...row, field]);
  return rows.filter((r) => r.some((f) => f !== ""));
}

const [header, ...records] = parseCsv(await tools.read_file({ path: "/data/staff.csv" }));
const teamCol = header.indexOf("team");
const salaryCol = header.indexOf("salary");

const totals: Record<string, number> = {};
for (const record of records) {
  const salary = Number(record[salaryCol].replaceAll(",", ""));
  if (Number.isNaN(salary)) throw new Error(`Bad salary in ${JSON.stringify(record)}`);
  totals[record[teamCol]] = (totals[record[teamCol]] ?? 0) + salary;
}
console.log(JSON.stringify(totals));
