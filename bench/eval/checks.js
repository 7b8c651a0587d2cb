import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ExcelJS from 'exceljs';
import Database from 'libsql';

export { isDeepStrictEqual as same } from 'node:util';

function mentions(answer, item) {
  if (typeof item === 'string') return answer.toLowerCase().includes(item.toLowerCase());
  const numbers = answer.replace(/(?<=\d),(?=\d{3}\b)/g, '').match(/\d+(?:\.\d+)?/g) ?? [];
  return numbers.some((number) => Math.abs(number - item) < 0.006);
}

/** A check that the answer has each of `wanted`, and no other of `candidates`. */
export const says =
  (wanted, candidates = []) =>
  ({ answer }) =>
    [...wanted, ...candidates].every((item) => mentions(answer, item) === wanted.includes(item));

export const text = (root, path) => readFileSync(join(root, path), 'utf8');

export async function sheet(root, path, name) {
  const book = await new ExcelJS.Workbook().xlsx.readFile(join(root, path));
  // Rows and columns count from 1.
  return book
    .getWorksheet(name)
    .getSheetValues()
    .slice(1)
    .map((row) => row.slice(1));
}

export function query(root, sql) {
  const db = new Database(join(root, 'shop.db'));
  try {
    return db.prepare(sql).raw().all();
  } finally {
    db.close();
  }
}

export const graph = (root) => text(root, 'memory.jsonl').split('\n').filter(Boolean).map(JSON.parse);
