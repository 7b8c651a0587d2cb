// `npm run bench` runs every suite; `npm run bench -- cpython` runs those named.
import { readdirSync } from 'node:fs';
import { cpus, release, totalmem, type } from 'node:os';

const all = readdirSync(new URL('./suites', import.meta.url)).map((file) => file.replace(/\.js$/, ''));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = chosen.find((name) => !all.includes(name));
if (unknown) throw new Error(`There is no suite ${unknown}. There are: ${all.join(', ')}.`);

const memory = Math.round(totalmem() / 2 ** 30);
console.log(
  `${cpus().length} x ${cpus()[0].model}, ${memory} GiB, ${type()} ${release().split('-')[0]}, Node ${process.version}`,
);
for (const name of chosen) await (await import(`./suites/${name}.js`)).default();
process.exit();
