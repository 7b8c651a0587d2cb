// The records behind the corpus's tools. They are generated, and the same on every run.
let state = 7;
const below = (n) => {
  state = (state * 48271) % 2147483647;
  return state % n;
};
const oneOf = (list) => list[below(list.length)];
const times = (n, make) => Array.from({ length: n }, (_, index) => make(index + 1));
const moment = () => new Date(Date.UTC(2025, 0, 1) + below(365 * 24) * 3_600_000).toISOString().replace('.000', '');

const FIRST = ['Ana', 'Björn', 'Chen', 'Dara', 'Émile', 'Farah', 'Goro', 'Hana', 'Ivo', 'Jun'];
const LAST = ['Okafor', 'Silva', 'Novak', 'Müller'];
const WORDS = ['login', 'export', 'invoice', 'timeout', 'crash', 'search', 'upload', 'billing', 'slow', 'missing'];

export const customers = times(40, (id) => ({
  id,
  name: `${FIRST[id % 10]} ${LAST[Math.floor((id - 1) / 10)]}`,
  email: id % 9 === 0 ? null : `user${id}@${oneOf(['north.example', 'south.example', 'east.example'])}`,
  country: oneOf(['DE', 'JP', 'BR', 'US', 'US']),
  tier: oneOf(['free', 'free', 'pro', 'enterprise']),
  referredBy: id > 5 && below(3) > 0 ? 1 + below(id - 1) : null,
}));

export const products = times(15, (n) => ({
  sku: `SKU-${String(n).padStart(3, '0')}`,
  category: oneOf(['books', 'garden', 'tools']),
  priceCents: 199 + below(9000),
  stock: below(40),
}));

export const orders = times(180, (id) => ({
  id,
  customerId: 1 + below(37),
  status: oneOf(['paid', 'paid', 'paid', 'refunded', 'pending']),
  placedAt: moment(),
  currency: oneOf(['USD', 'USD', 'EUR', 'JPY']),
  lines: times(1 + below(3), () => ({ sku: oneOf(products).sku, quantity: 1 + below(4) })),
}));

export const tickets = times(60, (number) => ({
  number,
  title: times(3, () => oneOf(WORDS)).join(' '),
  state: oneOf(['open', 'closed', 'closed']),
  labels: [...new Set(times(below(3), () => oneOf(['bug', 'urgent', 'question', 'docs'])))],
  assignee: oneOf(['kim', 'lee', 'max', null]),
  blockedBy: number > 8 && below(2) ? [1 + below(number - 1)] : [],
}));

export const events = times(25, (n) => ({
  id: 9007199254740993n + BigInt(n * 1001),
  kind: oneOf(['click', 'view', 'buy']),
}));

const logLine = () =>
  `${moment()} ${oneOf(['INFO', 'INFO', 'WARN', 'ERROR'])} ${oneOf(['GET', 'POST'])} /api/${oneOf(WORDS)} ${oneOf([200, 200, 404, 500])} ${below(900)}ms`;

export const files = {
  ...Object.fromEntries(times(6, (n) => [`/logs/app-${n}.log`, `${times(40, logLine).join('\n')}\n`])),
  '/data/staff.csv': `name,team,salary\n${times(20, (n) => `"${LAST[n % 4]}, ${FIRST[n % 10]}",${oneOf(['ops', 'web', 'data'])},${50_000 + below(500) * 100}`).join('\n')}\n`,
  '/data/config.json': JSON.stringify({
    server: { port: 8080, tls: { enabled: true, minVersion: '1.2' } },
    retries: 3,
    tags: ['a', 'b'],
  }),
  '/data/archive/old/notes.txt': 'TODO: rotate keys\ndone: upgrade\nTODO: prune backups\n',
  '/data/archive/blob.b64': Buffer.from('héllo wörld').toString('base64'),
  '/docs/guide.md':
    '# Guide\n\nSee [setup](setup.md) and [the FAQ](faq.md).\n\n## Use\n\nTODO: examples\n\n## Limits\n',
  '/docs/setup.md': '# Setup\n\nBack to [the guide](guide.md), or on to [deploying](deploy.md).\n',
};

export const rates = { USD: 1, EUR: 1.25, JPY: 0.0078125 };
export const cpu = times(96, () => below(1000) / 10);
