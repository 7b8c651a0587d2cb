import { same, says, sheet } from '../checks.js';
import { expenses, products, shipments, sum, top } from '../data.js';

const boxly = shipments.filter(({ Carrier }) => Carrier === 'Boxly');

export default {
  'top-category': {
    ask: 'On the Expenses sheet of ROOT/finance.xlsx, which Category has the highest total Amount, and what is that total?',
    check: says(
      top(
        expenses,
        (row) => row.Category,
        (row) => row.Amount,
      ),
    ),
  },
  'over-budget': {
    ask: 'ROOT/finance.xlsx has expenses and budgets. Which teams spent more than their budget? Name only those.',
    check: says(['Sales', 'Platform'], ['Design', 'Support']),
  },
  'slow-carrier': {
    ask: 'ROOT/shipments.xlsx is a long list of shipments. What is the mean of Days where Carrier is Boxly? Give two decimals.',
    check: says([sum(boxly, (row) => row.Days) / boxly.length]),
  },
  'gross-prices': {
    ask: 'The Prices sheet of ROOT/prices.xlsx has SKU and Net in columns A and B, under a header row. Add a column C, headed Gross, with Net times 1.2 as plain numbers.',
    async check({ root }) {
      const [header, ...rows] = await sheet(root, 'prices.xlsx', 'Prices');
      const isRight = ({ price }, index) => rows[index][1] === price && Math.abs(rows[index][2] - price * 1.2) < 0.01;
      return same(header, ['SKU', 'Net', 'Gross']) && products.every(isRight);
    },
  },
};
