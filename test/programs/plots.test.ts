import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { analyse } from '../../examples/analyst.js';
import { readImageFormat } from '../../src/core/image-format.js';
import { cpython, sharedRuntime } from '../support/backends.js';
import { harness, tool } from '../support/executor.js';
import { folderWith } from '../support/system.js';

/** A CPython with pandas, matplotlib and openpyxl. */
const pythonBin = process.env.POLYPTC_TEST_ANALYST;

test.runIf(pythonBin)('the analyst example shows a chart, and hands back a workbook with the right cells', async () => {
  const folder = folderWith({});
  expect(await analyse(pythonBin, folder)).toMatch(
    /mean +357\.5.*Under target: South\nFiles for the user: quarter\.xlsx/s,
  );
  expect(readImageFormat(readFileSync(`${folder}/chart.png`)).width).toBeGreaterThan(400);
  const reopen =
    'import json, openpyxl\nprint(json.dumps({s.title: list(s.values) for s in openpyxl.load_workbook("quarter.xlsx")}))';
  const { Summary, Months } = JSON.parse((await execa(pythonBin, ['-c', reopen], { cwd: folder })).stdout);
  expect(Summary).toEqual([
    ['region', 'target', 'revenue'],
    ['North', 900, 1010],
    ['South', 1200, 1080],
    ['West', 700, 770],
  ]);
  expect(Months.at(-1)).toEqual(['West', 180, null, 590]);
});

describe.runIf(pythonBin).each([[['pandas', 'matplotlib', 'pillow']], [[]]])('with packages %j', async (packages) => {
  const { runtime } = pythonBin ? await sharedRuntime(cpython, { pythonBin, packages }) : {};

  test('each way to show a picture puts it in its place', async () => {
    const { text } = await harness(runtime, []).run(`import matplotlib
matplotlib.use("svg")
import matplotlib.pyplot as plt
from PIL import Image
print("a")
plt.plot([1, 3, 2])
plt.show()
plt.show()
print("b")
figure, axes = plt.subplots()
inspect(figure, [axes])
Image.new("CMYK", (5, 4)).show()
return Image.new("RGB", (5, 4))`);
    expect(text).toBe('a|<image>|b|<image>|[<Axes: >]|<image>|<image>|<image>');
  });

  test('the worker and the host read the size of each format', async () => {
    const { run } = await harness(runtime, []).run(`import io, PIL.Image
sizes = []
for mode, kind, options in [("RGB", "png", {}), ("RGB", "gif", {}), ("RGB", "jpeg", dict(progressive=True)), ("RGB", "webp", {}), ("RGBA", "webp", {}), ("RGB", "webp", dict(lossless=True))]:
    PIL.Image.new(mode, (301, 7)).save(data := io.BytesIO(), kind, **options)
    inspect(image := Image(data))
    sizes.append(dict(mimeType=image.mimeType, width=image.width, height=image.height))
return sizes`);
    const expected = ['png', 'gif', 'jpeg', 'webp', 'webp', 'webp'].map((type) => ({
      mimeType: `image/${type}`,
      width: 301,
      height: 7,
    }));
    expect(run.value).toEqual(expected);
    expect(run.output.slice(0, -1).map(({ data }) => readImageFormat(Buffer.from(data, 'base64')))).toEqual(expected);
  });

  test('a DataFrame is refused once, with a line that works', async () => {
    const { text, run } = await harness(runtime, [tool('put', (args) => args)]).run(`import pandas as pd
df = pd.DataFrame({"at": pd.to_datetime(["2030-01-31", None]), "n": [0.1 + 0.2, None], "key": ["a", "b"]})
try: await tools.put(rows=df)
except ToolCallError as error: print(error)
return await tools.put(jsonable(dict(rows=df, counts=df.groupby("key").agg({"n": ["count"]}))))`);
    expect(text).toMatch(/\$\.rows is a DataFrame, .* is a Timestamp, .* is NaN, .*`jsonable\(/);
    expect(run.value).toEqual({
      rows: [
        { at: '2030-01-31T00:00:00', n: 0.1 + 0.2, key: 'a' },
        { at: null, n: null, key: 'b' },
      ],
      counts: [
        { key: 'a', n_count: 1 },
        { key: 'b', n_count: 0 },
      ],
    });
  });

  test('jsonable leaves out an index only if it numbers the rows or repeats a column', async () => {
    const { text, run } = await harness(runtime, []).run(`import pandas as pd
df = pd.DataFrame({"n": [7, 7, 9]})
try: jsonable(df.groupby("n").agg({"n": "count"}))
except ValueError as error: print(error)
by_year = pd.DataFrame.from_dict({2030: {"n": 1}}, orient="index")
return jsonable([df.n, pd.Series([7, 7, 9]).value_counts(), by_year, df.tail(1).set_index("n", drop=False), by_year.to_records()])`);
    expect(text).toContain('index and a column have the same name');
    expect(run.value).toEqual([
      [7, 7, 9],
      { 7: 2, 9: 1 },
      [{ index: 2030, n: 1 }],
      [{ n: 9 }],
      [{ index: 2030, n: 1 }],
    ]);
  });
});
