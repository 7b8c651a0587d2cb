import { query, same, says } from '../checks.js';
import { customers, orders, products, subscribers, sum, tickets, top } from '../data.js';

const worth = (order) => order.quantity * products[order.product_id - 1].price;
const shipped = orders.filter(({ status }) => status === 'shipped');
const refunded = orders.filter(({ status }) => status === 'refunded');
const idle = customers.filter(({ id }) => !orders.some((order) => order.customer_id === id));
const isStale = (ticket) => ticket.status === 'open' && ticket.opened_on < '2024-04-01';
const firsts = subscribers.filter((row) => subscribers.find(({ email }) => email === row.email) === row);

export default {
  'best-customer': {
    ask: 'In the shop database, which customer has spent the most on shipped orders, and how much?',
    check: says(top(shipped, (order) => customers[order.customer_id - 1].name, worth)),
  },
  'refund-rate': {
    ask: 'What percentage of the rows of the `orders` table have the `status` "refunded"? Give two decimals.',
    check: says([(100 * refunded.length) / orders.length]),
  },
  'idle-customers': {
    ask: 'Name the customers in the database who have never placed an order.',
    check: says(
      idle.map(({ name }) => name),
      customers.map(({ name }) => name),
    ),
  },
  'largest-table': {
    ask: 'Which table of the database has the most rows, and how many?',
    check: says(['orders', orders.length]),
  },
  'escalate-tickets': {
    ask: 'In the `tickets` table, set `priority` to "urgent" wherever `status` is "open" and `opened_on` (an ISO date) is before April 2024. How many tickets meet that condition?',
    check: (result) =>
      says([sum(tickets, (ticket) => Number(isStale(ticket)))])(result) &&
      same(
        query(result.root, 'SELECT priority FROM tickets ORDER BY id').flat(),
        tickets.map((ticket) => (isStale(ticket) ? 'urgent' : ticket.priority)),
      ),
  },
  'dedupe-subscribers': {
    ask: 'The `subscribers` table repeats some values of `email`. Keep the row with the lowest `id` for each, and delete the others. How many rows are left?',
    check: (result) =>
      says([firsts.length])(result) &&
      same(
        query(result.root, 'SELECT id FROM subscribers ORDER BY id').flat(),
        firsts.map(({ id }) => id),
      ),
  },
};
