// A small company's records, made from a fixed seed. The tasks' answers are worked out from these.
let state = 20_240_607;
function below(limit) {
  state = (state * 48_271) % 2_147_483_647;
  return state % limit;
}
const pick = (list) => list[below(list.length)];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));
const pad = (number) => String(number).padStart(2, '0');
const day = () => `2024-${pad(1 + below(12))}-${pad(1 + below(28))}`;

export const sum = (list, value) => list.reduce((total, each) => total + value(each), 0);

/** The key with the greatest total, and that total. */
export function top(list, key, value = () => 1) {
  const totals = new Map();
  for (const each of list) totals.set(key(each), (totals.get(key(each)) ?? 0) + value(each));
  const [first, second] = [...totals].sort((a, b) => b[1] - a[1]);
  if (first[1] === second?.[1]) throw new Error(`A task has two answers: ${first[0]} and ${second[0]}.`);
  return first;
}

const FIRST = ['Ada', 'Bruno', 'Chiyo', 'Dmitri', 'Esra', 'Farid', 'Greta', 'Hugo'];
const LAST = ['Alvarez', 'Brandt', 'Costa', 'Dubois', 'Eriksen'];
const GOODS = ['kettle', 'lamp', 'desk', 'chair', 'rug', 'shelf', 'clock', 'vase', 'mirror', 'stool', 'fan', 'bench'];

export const customers = times(40, (id) => ({
  id,
  name: `${FIRST[id % 8]} ${LAST[id % 5]}`,
  email: `customer${id}@example.com`,
  country: pick(['Germany', 'France', 'Japan', 'Brazil', 'Canada']),
}));
export const products = times(12, (id) => ({
  id,
  sku: `SKU-${100 + id}`,
  name: GOODS[id - 1],
  price: 10 + below(190),
  stock: below(60),
}));
export const orders = times(600, (id) => ({
  id,
  customer_id: 1 + below(37),
  product_id: 1 + below(12),
  quantity: 1 + below(5),
  status: pick(['shipped', 'shipped', 'shipped', 'pending', 'refunded']),
  ordered_on: day(),
}));
export const tickets = times(90, (id) => ({
  id,
  customer_id: 1 + below(40),
  priority: pick(['low', 'normal', 'urgent']),
  status: pick(['open', 'closed']),
  opened_on: day(),
}));
export const subscribers = times(50, (id) => ({ id, email: `reader${1 + below(35)}@example.com` }));

export const expenses = times(120, () => ({
  Date: day(),
  Team: pick(['Design', 'Sales', 'Support', 'Platform']),
  Category: pick(['Travel', 'Software', 'Meals', 'Hardware']),
  Amount: 20 + below(900),
}));
export const budgets = ['Design', 'Sales', 'Support', 'Platform'].map((Team, index) => ({
  Team,
  Budget: sum(expenses, (row) => (row.Team === Team ? row.Amount : 0)) + (index % 2 ? -350 : 800),
}));
export const counted = products.map(({ sku, stock }, index) => ({
  SKU: sku,
  Counted: stock + (index % 5 === 1 ? 3 : 0),
}));
export const shipments = times(1500, (id) => ({
  Shipment: `S${id}`,
  Carrier: pick(['Aero', 'Boxly', 'Cargonaut']),
  Days: 1 + below(9),
  Weight: 1 + below(40),
}));

export const requests = times(2400, (id) => ({
  file: `logs/api-${1 + (id % 6)}.log`,
  path: pick(['/cart', '/login', '/search', '/checkout', '/profile']),
  status: pick([200, 200, 200, 200, 200, 404, 500, 503]),
  ms: 5 + below(900),
}));
export const invoices = times(25, (id) => ({
  number: `INV-${2000 + id}`,
  customer_id: 1 + below(40),
  total: 50 + below(950),
  paid: below(3) > 0,
}));
export const services = ['auth', 'billing', 'catalog', 'gateway', 'mailer', 'reports'].map((name, index) => ({
  name,
  replicas: 1 + below(4),
  timeoutSeconds: [30, 5, 60, 8, 30, 45][index],
}));
export const payments = times(60, (id) => ({ order_id: id * 7, amount: 10 + below(500) }));

const source = (name, lines) => times(lines, (line) => `export const ${name}${line} = ${line};\n`).join('');
export const commits = [
  ['Mina Park', 'Start the project', { 'README.md': '# App\n', 'src/cart.js': source('cart', 5) }],
  ['Omar Said', 'feat: add the tax module', { 'src/tax.js': 'export const RATE = 0.19;\nexport const FREE = 0;\n' }],
  ['Mina Park', 'fix: round cart totals (ticket 12)', { 'src/cart.js': source('cart', 8) }, 'v1.0.0'],
  ['Lena Vogt', 'feat: add search', { 'src/search.js': source('search', 20) }],
  ['Omar Said', 'fix: empty carts (ticket 31)', { 'src/cart.js': source('cart', 9) }],
  ['Lena Vogt', 'Update finance constants', { 'src/tax.js': 'export const RATE = 0.21;\nexport const FREE = 0;\n' }],
  ['Mina Park', 'docs: explain setup', { 'README.md': '# App\n\nRun it.\n' }, 'v1.1.0'],
  ['Mina Park', 'feat: add coupons', { 'src/coupons.js': source('coupon', 12), 'src/cart.js': source('cart', 11) }],
  ['Omar Said', 'fix: search with accents (ticket 47)', { 'src/search.js': source('search', 22) }],
  ['Mina Park', 'fix: expired coupons (ticket 58)', { 'src/coupons.js': source('coupon', 14) }],
].map(([author, subject, files, tag]) => ({ author, subject, files, tag }));

export const entities = [
  ['Mina Park', 'person', 'Works in Seoul'],
  ['Omar Said', 'person', 'Works in Cairo'],
  ['Lena Vogt', 'person', 'Works in Graz'],
  ['Tom Reed', 'person', 'Works in Leeds'],
  ['Atlas', 'project', 'Status: active'],
  ['Borealis', 'project', 'Status: active'],
  ['Comet', 'project', 'Status: paused'],
  ['Dune', 'project', 'Status: active'],
  ['Paperco', 'vendor', 'Contract ended'],
  ['Inkwell', 'vendor', 'Contract ended'],
  ['Boxly', 'vendor', 'Contract runs to 2030'],
].map(([name, entityType, observation]) => ({ name, entityType, observations: [observation] }));
export const relations = [
  ['Mina Park', 'works_on', 'Atlas'],
  ['Omar Said', 'works_on', 'Atlas'],
  ['Lena Vogt', 'works_on', 'Borealis'],
  ['Tom Reed', 'works_on', 'Comet'],
  ['Atlas', 'depends_on', 'Borealis'],
  ['Borealis', 'depends_on', 'Comet'],
].map(([from, relationType, to]) => ({ from, to, relationType }));
