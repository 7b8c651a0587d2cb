// An analyst's three turns, with the programs that a model would write: load, draw, and hand back a workbook.
// With Node 22.18 or later, and a Python that has pandas, matplotlib and openpyxl:
//   node examples/analyst.ts PYTHON OUT_FOLDER
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import Database from 'libsql';
import { bytesSchema, createRuntime, defineTool, PtcExecutor } from 'polyptc';
import * as z from 'zod';

const TARGETS = 'region,target\nNorth,900\nSouth,1200\nWest,700\n';
const ORDERS = `create table orders (region text, placed text, amount real);
insert into orders values
  ('North', '2030-01-09', 320), ('North', '2030-02-12', 410), ('North', '2030-03-20', 280),
  ('South', '2030-01-15', 250), ('South', '2030-02-03', 390), ('South', '2030-03-28', 440),
  ('West', '2029-12-30', 999), ('West', '2030-01-22', 180), ('West', '2030-02-17', null), ('West', '2030-03-05', 590)`;

const TURNS = [
  `import io
import pandas as pd
targets = pd.read_csv(io.BytesIO(await tools.download(name="targets.csv")), index_col="region")
orders = pd.DataFrame(await tools.list_orders(since="2030-01-01T00:00:00Z"))
orders["month"] = pd.to_datetime(orders.placed).dt.strftime("%Y-%m")
return orders.describe()`,

  `import matplotlib.pyplot as plt
summary = targets.assign(revenue=orders.groupby("region").amount.sum())
summary.plot.bar(rot=0, title="First quarter: revenue against target", ylabel="EUR")
plt.show()
print("Under target:", ", ".join(summary.query("revenue < target").index))`,

  `workbook = io.BytesIO()
with pd.ExcelWriter(workbook) as writer:
    summary.to_excel(writer, sheet_name="Summary")
    orders.pivot_table("amount", "region", "month").to_excel(writer, sheet_name="Months")
attach(workbook, "quarter.xlsx")`,
];

function toolsFor(database: Database.Database) {
  const download = defineTool({
    name: 'download',
    description: 'Get a file from the shared drive.',
    parameters: z.object({ name: z.enum(['targets.csv']) }),
    output: bytesSchema(),
    isConcurrencySafe: true,
    execute: () => Buffer.from(TARGETS),
  });
  const listOrders = defineTool({
    name: 'list_orders',
    description: 'List the orders that were placed since a date.',
    parameters: z.object({ since: z.date() }),
    output: z.array(z.object({ region: z.string(), placed: z.date(), amount: z.number().nullable() })),
    isConcurrencySafe: true,
    execute({ since }) {
      const rows = database.prepare('select * from orders where placed >= ?').all(since.toISOString().slice(0, 10));
      return (rows as { region: string; placed: string; amount: number | null }[]).map((row) => ({
        ...row,
        placed: new Date(row.placed),
      }));
    },
  });
  return [download, listOrders];
}

/** Saves the chart and the workbook in `folder`, and resolves to the text that the model would read. */
export async function analyse(pythonBin: string | undefined, folder: string): Promise<string> {
  const packages = ['pandas', 'matplotlib', 'openpyxl'];
  const ptcRuntime = await createRuntime({
    language: 'python',
    backend: 'cpython',
    pythonBin,
    packages,
    retainState: true,
  });
  const database = new Database(':memory:');
  const lines: string[] = [];
  try {
    database.exec(ORDERS);
    await mkdir(folder, { recursive: true });
    const executor = new PtcExecutor({ ptcRuntime, tools: toolsFor(database) });
    for (const [turn, code] of TURNS.entries()) {
      const calls = [{ id: `turn-${turn}`, name: 'run_code', arguments: { code, description: 'Analyse the quarter' } }];
      const { results } = await executor.execute({ agent: 'analyst', calls });
      for (const { error, content, run } of results) {
        if (error) throw new Error(error.message);
        for (const part of content) {
          if (part.type === 'text') lines.push(part.text);
          else await writeFile(join(folder, 'chart.png'), part.data, 'base64');
        }
        for (const { name, data } of run?.files ?? []) await writeFile(join(folder, name), data);
      }
    }
    return lines.join('\n');
  } finally {
    database.close();
    await ptcRuntime.dispose();
  }
}

if (process.argv[1]?.endsWith('analyst.ts')) console.log(await analyse(process.argv[2], process.argv[3] ?? 'out'));
