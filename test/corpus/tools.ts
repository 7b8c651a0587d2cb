import * as z from 'zod';
import { defineTool, imageSchema, ToolImage } from '../../src/index.js';
import { SMALL_PNG } from '../../src/testing/conformance/programs.js';
import { cpu, customers, events, files, orders, products, rates, tickets } from './data.js';

const customer = z.object({
  id: z.int(),
  name: z.string(),
  email: z.string().nullable(),
  country: z.string(),
  tier: z.enum(['free', 'pro', 'enterprise']),
  referredBy: z.int().nullable().describe('The id of another customer.'),
});
const status = z.enum(['paid', 'refunded', 'pending']);
const order = z.object({
  id: z.int(),
  customerId: z.int(),
  status,
  placedAt: z.string().describe('ISO 8601, in UTC.'),
  currency: z.enum(['USD', 'EUR', 'JPY']),
  lines: z.array(z.object({ sku: z.string(), quantity: z.int() })),
});
const found = (value, what) => value ?? Promise.reject(new Error(`${what} not found`));

/** The tools that the corpus's programs were written for, and a list of what they changed. */
export function corpusTools() {
  const effects = [];
  const attempts = new Map();
  const read = (name, description, shape, output, execute) =>
    defineTool({ name, description, parameters: z.strictObject(shape), output, execute, isConcurrencySafe: true });
  const write = (name, description, shape, effect) =>
    defineTool({
      name,
      description,
      parameters: z.strictObject(shape),
      output: z.object({ ok: z.boolean() }),
      execute: async (args) => ({ ok: effects.push(await effect(args)) > 0 }),
    });
  const tools = [
    read(
      'list_customers',
      'List customers, a page at a time.',
      { cursor: z.string().optional(), limit: z.int().min(1).max(15).default(10) },
      z.object({
        customers: z.array(customer),
        nextCursor: z.string().optional().describe('Absent on the last page.'),
      }),
      ({ cursor = '0', limit }) => {
        const end = Number(cursor) + limit;
        return {
          customers: customers.slice(Number(cursor), end),
          nextCursor: end < customers.length ? String(end) : undefined,
        };
      },
    ),
    read('get-customer', 'Get one customer. Fails if there is none.', { id: z.int() }, customer, ({ id }) =>
      found(customers[id - 1], 'customer'),
    ),
    read(
      'orders.search',
      'Search orders. Pages hold 50 and start at 1.',
      {
        page: z.int().min(1).default(1),
        status: status.optional(),
        customerId: z.int().optional(),
        from: z.iso.date().optional().describe('First day, inclusive.'),
        to: z.iso.date().optional().describe('Last day, inclusive.'),
      },
      z.object({ items: z.array(order), totalPages: z.int() }),
      ({ page, status, customerId, from = '0', to = '9' }) => {
        const all = orders.filter(
          (o) =>
            (status ?? o.status) === o.status &&
            (customerId ?? o.customerId) === o.customerId &&
            o.placedAt >= from &&
            o.placedAt.slice(0, 10) <= to,
        );
        return { items: all.slice(page * 50 - 50, page * 50), totalPages: Math.ceil(all.length / 50) };
      },
    ),
    read('list_skus', 'List the SKU of every product.', {}, z.array(z.string()), () => products.map(({ sku }) => sku)),
    read(
      'get_product',
      "Get a product. Its price is in cents of the order's currency.",
      { sku: z.string() },
      z.object({ sku: z.string(), category: z.string(), priceCents: z.int(), stock: z.int() }),
      ({ sku }) =>
        found(
          products.find((p) => p.sku === sku),
          'product',
        ),
    ),
    read(
      'exchange_rate',
      'US dollars for one unit of a currency. The service is flaky: retry when it fails.',
      { currency: z.string() },
      z.number(),
      ({ currency }) => {
        attempts.set(currency, (attempts.get(currency) ?? 0) + 1);
        if (attempts.get(currency) === 1) throw new Error('503 Service Unavailable');
        return found(rates[currency], 'currency');
      },
    ),
    read(
      'tracker__list_tickets',
      'Returns a JSON array of tickets, each with number, title, state, labels (strings), assignee (a login or null) and blockedBy (ticket numbers).',
      { state: z.enum(['open', 'closed', 'all']).default('open') },
      undefined,
      ({ state }) => tickets.filter((t) => state === 'all' || t.state === state),
    ),
    read(
      'list_directory',
      'List one folder. The root is "/".',
      { path: z.string() },
      z.array(z.object({ name: z.string(), type: z.enum(['file', 'directory']) })),
      ({ path }) => {
        const prefix = path.replace(/\/?$/, '/');
        const rests = Object.keys(files)
          .filter((file) => file.startsWith(prefix))
          .map((file) => file.slice(prefix.length).split('/'));
        return found(
          rests[0] && [
            ...new Map(rests.map(([name, more]) => [name, { name, type: more ? 'directory' : 'file' }])).values(),
          ],
          'folder',
        );
      },
    ),
    read('read_file', 'Read a text file.', { path: z.string() }, z.string(), ({ path }) => found(files[path], 'file')),
    defineTool({
      name: 'list_events',
      description: 'List analytics events. Ids are 64-bit.',
      parameters: { type: 'object', properties: { $top: { type: 'integer', default: 100 } } },
      output: {
        type: 'array',
        items: {
          type: 'object',
          properties: { id: { type: 'integer', format: 'int64' }, kind: { type: 'string' } },
          required: ['id', 'kind'],
        },
      },
      isConcurrencySafe: true,
      execute: ({ $top }) => events.slice(0, $top),
    }),
    defineTool({
      name: 'archive_event',
      description: 'Archive an analytics event.',
      parameters: { type: 'object', properties: { id: { type: 'integer', format: 'int64' } }, required: ['id'] },
      execute: ({ id }) => void effects.push(`archive ${id}`),
    }),
    read(
      'get_metric',
      "Yesterday's samples of a metric, one per quarter of an hour from midnight.",
      { name: z.literal('cpu') },
      z.object({ samples: z.array(z.number()) }),
      () => ({ samples: cpu }),
    ),
    read('screenshot', 'Take a screenshot of the dashboard.', {}, z.object({ image: imageSchema() }), () => ({
      image: new ToolImage({ mimeType: 'image/png', data: SMALL_PNG }),
    })),
    write(
      'send_email',
      'Send an email.',
      { from: z.string(), to: z.array(z.string()).min(1), subject: z.string(), body: z.string().optional() },
      ({ from, to, subject }) => `${from} > ${to.toSorted()}: ${subject}`,
    ),
    write(
      'tracker__update_ticket',
      'Change a ticket.',
      {
        number: z.int(),
        changes: z.strictObject({ state: z.enum(['open', 'closed']).optional(), assignee: z.string().optional() }),
      },
      ({ number, changes }) => `#${number} ${Object.values(changes)}`,
    ),
    write(
      'restock',
      'Order more of a product.',
      { sku: z.string(), quantity: z.int().positive() },
      ({ sku, quantity }) => `${sku} +${quantity}`,
    ),
    write(
      'write_file',
      'Write a text file.',
      { path: z.string(), content: z.string() },
      ({ path, content }) => `${path}: ${content.trim()}`,
    ),
    write('delete', 'Delete a customer. Fails for one that has orders.', { id: z.int() }, ({ id }) =>
      orders.some((o) => o.customerId === id) ? Promise.reject(new Error('the customer has orders')) : `delete ${id}`,
    ),
  ];
  return { tools, effects };
}
