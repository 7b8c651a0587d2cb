import { readdirSync } from 'node:fs';
import { same, says, text } from '../checks.js';
import { invoices, requests, services, sum, top } from '../data.js';

const unpaid = invoices.filter(({ paid }) => !paid);

export default {
  'log-errors': {
    ask: 'The files in ROOT/logs have lines like "GET /cart 200 35ms". Which path had the most 5xx responses, and how many?',
    check: says(
      top(
        requests.filter(({ status }) => status >= 500),
        ({ path }) => path,
      ),
    ),
  },
  'unpaid-invoices': {
    ask: 'Each file in ROOT/invoices is an invoice in JSON, with `total` and `paid`. How many are unpaid, and for how much in all?',
    check: says([unpaid.length, sum(unpaid, ({ total }) => total)]),
  },
  'count-todos': {
    ask: 'How many TODO lines are in the Markdown files under ROOT/notes, at any depth, and which file has the most?',
    check: says([6, 'goals.md']),
  },
  'raise-timeouts': {
    ask: 'In the JSON files in ROOT/config, raise every `timeoutSeconds` that is below 10 to 10. Change nothing else.',
    check: ({ root }) =>
      services.every((each) =>
        same(JSON.parse(text(root, `config/${each.name}.json`)), {
          ...each,
          timeoutSeconds: Math.max(10, each.timeoutSeconds),
        }),
      ),
  },
  'sort-inbox': {
    ask: 'Move each file in ROOT/inbox into a subfolder of it that is named for its extension, such as inbox/pdf.',
    check: ({ root }) =>
      same(
        readdirSync(`${root}/inbox`, { recursive: true }).sort(),
        'pdf pdf/a.pdf pdf/c.pdf png png/b.png png/e.png txt txt/d.txt'.split(' '),
      ),
  },
  'duplicate-uploads': {
    ask: 'Which files in ROOT/uploads have the same content as each other? Name only those.',
    check: says(['oak.txt', 'yew.txt'], ['elm.txt', 'ash.txt', 'fir.txt']),
  },
};
