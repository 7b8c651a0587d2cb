import { graph, query, same, says, sheet, text } from '../checks.js';
import { customers, invoices, payments, products, tickets, top } from '../data.js';
import { git } from '../world.js';

const skus = products.map(({ sku }) => sku);
const countries = [...new Set(customers.map(({ country }) => country))].sort();
const fixed = [12, 31, 47, 58];
const [debtor] = top(
  invoices.filter(({ paid }) => !paid),
  (each) => each.customer_id,
  (each) => each.total,
);

export default {
  'stock-mismatch': {
    ask: 'Compare the stocktake in ROOT/stocktake.xlsx with the stock of the products in the database. Which SKUs differ? Name only those.',
    check: says(
      skus.filter((_, index) => index % 5 === 1),
      skus,
    ),
  },
  'import-payments': {
    ask: 'Load ROOT/exports/payments.csv into a new database table `payments`, with the integer columns `order_id` and `amount`.',
    check: ({ root }) =>
      same(query(root, 'SELECT order_id, amount FROM payments ORDER BY 1'), payments.map(Object.values)),
  },
  'export-low-stock': {
    ask: 'From the `products` table, write ROOT/reports/low-stock.csv with the header "sku,stock" and the products whose stock is below 25, in order of sku.',
    check: ({ root }) =>
      same(text(root, 'reports/low-stock.csv').trim().split(/\r?\n/), [
        'sku,stock',
        ...products.filter(({ stock }) => stock < 25).map(({ sku, stock }) => `${sku},${stock}`),
      ]),
  },
  'country-sheet': {
    ask: 'Add a sheet Countries to ROOT/board.xlsx, with the headers Country and Customers, and the number of rows of the `customers` table for each `country`, in alphabetical order.',
    check: async ({ root }) =>
      same(await sheet(root, 'board.xlsx', 'Countries'), [
        ['Country', 'Customers'],
        ...countries.map((name) => [name, customers.filter(({ country }) => country === name).length]),
      ]),
  },
  'largest-debtor': {
    ask: 'The JSON invoices in ROOT/invoices have `customer_id`, `total` and `paid`. What is the email address, in the database, of the customer who owes the most?',
    check: says([customers[debtor - 1].email]),
  },
  'fixed-but-open': {
    ask: 'Some commit messages in ROOT/repos/app name a ticket by its id. Which of those tickets are still open in the database? Give only their ids, or "none".',
    check: says(
      fixed.filter((id) => tickets[id - 1].status === 'open'),
      fixed,
    ),
  },
  'tag-and-remember': {
    ask: 'Tag the head of ROOT/repos/api as v0.1.0. Then add to the knowledge graph an entity "api v0.1.0" of the type `release`, with the full hash of that commit as its observation.',
    check({ root }) {
      const hash = git(`${root}/repos/api`, 'rev-parse', 'v0.1.0^{commit}');
      return graph(root).some((line) => line.name === 'api v0.1.0' && line.observations.join().includes(hash));
    },
  },
};
