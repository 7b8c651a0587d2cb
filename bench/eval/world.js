// Writes the records out as the files, repositories, database, workbooks and graph that the servers give access to.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname, join } from 'node:path';
import ExcelJS from 'exceljs';
import Database from 'libsql';
import * as data from './data.js';

export const GIT_ENV = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };

export const git = (cwd, ...args) =>
  execFileSync('git', args, { cwd, env: { ...process.env, ...GIT_ENV }, encoding: 'utf8' }).trim();

function write(root, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

function writeFiles(root) {
  const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
  const files = {
    'exports/payments.csv': `order_id,amount\n${data.payments.map((row) => `${row.order_id},${row.amount}\n`).join('')}`,
    'notes/plan.md': '# Plan\nTODO: hire a designer\nShip in May.\nTODO: renew the domain\n',
    'notes/2024/retro.md': '# Retro\nTODO: shorten standups\n',
    'notes/2024/q3/goals.md': '# Goals\nTODO: halve refunds\nTODO: translate the shop\nTODO: audit access\n',
    'notes/2024/q3/scratch.txt': 'TODO: not Markdown\n',
    'reports/.keep': '',
  };
  for (const { file, path, status, ms } of data.requests)
    files[file] = `${files[file] ?? ''}GET ${path} ${status} ${ms}ms\n`;
  for (const invoice of data.invoices) files[`invoices/${invoice.number}.json`] = json(invoice);
  for (const service of data.services) files[`config/${service.name}.json`] = json(service);
  for (const [index, name] of ['a.pdf', 'b.png', 'c.pdf', 'd.txt', 'e.png'].entries())
    files[`inbox/${name}`] = `${index}`;
  for (const [index, name] of ['oak', 'elm', 'ash', 'fir', 'yew'].entries())
    files[`uploads/${name}.txt`] = `${index % 4}\n`;
  write(root, files);
}

function writeRepository(root, commits) {
  mkdirSync(root, { recursive: true });
  git(root, 'init', '-q', '-b', 'main');
  git(root, 'config', 'user.name', 'Assistant');
  git(root, 'config', 'user.email', 'assistant@example.com');
  for (const [index, { author, subject, files, tag }] of commits.entries()) {
    write(root, files);
    git(root, 'add', '.');
    const who = `--author=${author} <${author.split(' ')[0].toLowerCase()}@example.com>`;
    git(root, 'commit', '-q', '-m', subject, who, `--date=2024-03-${10 + index}T12:00:00Z`);
    if (tag) git(root, 'tag', tag);
  }
}

function writeRepositories(root) {
  writeRepository(join(root, 'app'), data.commits);
  for (const name of ['site', 'docs', 'infra', 'api']) writeRepository(join(root, name), data.commits.slice(0, 2));
  write(join(root, 'docs'), { 'README.md': '# Docs\n', 'draft.txt': 'Not ready.\n' });
  const infra = join(root, 'infra');
  for (const branch of ['old-dns', 'old-cache']) git(infra, 'branch', branch);
  git(infra, 'checkout', '-q', '-b', 'new-queue');
  git(infra, 'commit', '-q', '--allow-empty', '-m', 'Try a queue');
  git(infra, 'checkout', '-q', 'main');
}

function writeDatabase(path) {
  const db = new Database(path);
  db.exec('BEGIN');
  const { customers, products, orders, tickets, subscribers } = data;
  for (const [table, rows] of Object.entries({ customers, products, orders, tickets, subscribers })) {
    const columns = Object.entries(rows[0]).map(
      ([name, value]) =>
        `${name} ${typeof value === 'number' ? 'INTEGER' : 'TEXT'}${name === 'id' ? ' PRIMARY KEY' : ''}`,
    );
    db.exec(`CREATE TABLE ${table} (${columns.join(', ')})`);
    const insert = db.prepare(`INSERT INTO ${table} VALUES (${columns.map(() => '?')})`);
    for (const row of rows) insert.run(Object.values(row));
  }
  db.exec('COMMIT');
  db.close();
}

function workbook(path, sheets) {
  const book = new ExcelJS.Workbook();
  for (const [name, rows] of Object.entries(sheets))
    book.addWorksheet(name).addRows([Object.keys(rows[0]), ...rows.map(Object.values)]);
  return book.xlsx.writeFile(path);
}

export async function writeWorld(root) {
  writeFiles(root);
  writeRepositories(join(root, 'repos'));
  writeDatabase(join(root, 'shop.db'));
  const graph = [
    ...data.entities.map((entity) => ({ type: 'entity', ...entity })),
    ...data.relations.map((relation) => ({ type: 'relation', ...relation })),
  ];
  write(root, { 'memory.jsonl': graph.map((line) => JSON.stringify(line)).join('\n') });
  await workbook(join(root, 'finance.xlsx'), { Expenses: data.expenses, Budgets: data.budgets });
  await workbook(join(root, 'stocktake.xlsx'), { Count: data.counted });
  await workbook(join(root, 'shipments.xlsx'), { Shipments: data.shipments });
  await workbook(join(root, 'board.xlsx'), { Cover: [{ Title: 'Board pack' }] });
  await workbook(join(root, 'prices.xlsx'), {
    Prices: data.products.map(({ sku, price }) => ({ SKU: sku, Net: price })),
  });
}
