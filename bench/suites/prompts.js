import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { renderPrompt } from '../../dist/index.js';
import { toMatchGolden, updateGolden } from '../../dist/testing.js';
import { compare, heading, row } from '../measure.js';

// The package's entry loads only inside Cloudflare's runtime.
const codemode = new URL('../node_modules/@cloudflare/codemode/dist/', import.meta.url);
const generatorFile = readdirSync(codemode).find((name) => /^json-schema-types.*\.js$/.test(name));
const generate = Object.values(await import(new URL(generatorFile, codemode))).find(
  ({ name }) => name === 'generateTypesFromJsonSchema',
);

const folder = process.env.POLYPTC_CORPUS ? join(process.env.POLYPTC_CORPUS, 'catalogs') : 'golden/catalogs';
const files = readdirSync(folder).flatMap((name) =>
  name.endsWith('.json') ? readFileSync(join(folder, name), 'utf8') : [],
);
const listed = files.flatMap((text) => JSON.parse(text).tools);
const repeated = (count) => [
  JSON.stringify({ tools: Array.from({ length: count }, (_, n) => ({ ...listed[n % listed.length], name: `t${n}` })) }),
];

const render = (text, language, sdk = 'full') => renderPrompt({ language, tools: JSON.parse(text).tools, sdk }).system;
const theirs = (text) => generate(Object.fromEntries(JSON.parse(text).tools.map((tool) => [tool.name, tool])));

heading('Rendering, from JSON text');
for (const [name, texts] of [
  [`${listed.length} tools in ${files.length} catalogs`, files],
  ['500 tools', repeated(500)],
  ['5,000 tools', repeated(5000)],
]) {
  for (const language of ['python', 'typescript']) {
    const contenders = {
      ours: () => texts.every((text) => render(text, language)),
      codemode: () => texts.every(theirs),
    };
    await compare(`${name}, ${language}`, contenders, { expected: true, pauseMs: 10 });
  }
}
const dir = mkdtempSync(join(tmpdir(), 'golden-'));
const subject = () => ({ language: 'python', sdk: 'full', tools: JSON.parse(repeated(500)[0]).tools });
updateGolden(subject(), dir);
await compare('a golden check of 500 tools', { ours: () => toMatchGolden(subject(), dir).pass }, { expected: true });
rmSync(dir, { recursive: true });

const tokens = (make) => files.reduce((sum, text) => sum + countTokens(make(text)), 0);
const plain = tokens((text) =>
  JSON.stringify(
    JSON.parse(text).tools.map(({ name, description, inputSchema, outputSchema }) => ({
      name,
      description,
      inputSchema,
      outputSchema,
    })),
  ),
);
const fenced = (prompt) => prompt.slice(prompt.indexOf('\n```'), prompt.lastIndexOf('```') + 3);
heading(`Tokens (o200k) for those ${listed.length} tools`, ['form', 'tokens', 'share of the JSON']);
for (const [name, count] of [
  ['minified JSON schemas', plain],
  ['our Python declarations', tokens((text) => fenced(render(text, 'python')))],
  ['our TypeScript declarations', tokens((text) => fenced(render(text, 'typescript')))],
  ['our index', tokens((text) => fenced(render(text, 'python', 'index')))],
  ["codemode's TypeScript", tokens(theirs)],
]) {
  row(name, count.toLocaleString('en-US'), (count / plain).toFixed(3));
}
process.exit();
