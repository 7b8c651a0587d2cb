import { describe, expect, test } from 'vitest';
import { renderers } from '../../src/index.js';
import { readCatalog } from '../../src/schema/catalog.js';
import { awkwardTools } from '../../src/testing/index.js';
import { writeCall } from '../support/calls.js';
import { checkers, extensions } from '../support/checkers.js';
import { instanceOf, typeJudge, withOneWrongLeaf } from '../support/instances.js';
import { catalogs, corpusFiles, corpusTest } from '../support/shared.js';

const STYLES = [
  { full: true, branch: 0 },
  { full: true, branch: 1 },
  { full: false, branch: 0 },
];

/** One tool's lines of code, each with whether a type checker must accept it. */
function linesFor({ name, inputSchema = { type: 'object' }, outputSchema }, call) {
  const isValid = typeJudge(inputSchema);
  const valid = STYLES.map((style) => instanceOf(inputSchema, style)).filter((args) => isValid(args));
  expect(valid.length, `no valid call was made for ${name}`).toBeGreaterThan(0);
  const wrong = [...withOneWrongLeaf(valid[0])].filter((args) => !isValid(args));
  const lines = [...valid.map((args) => [call(name, args), true]), ...wrong.map((args) => [call(name, args), false])];
  if (outputSchema?.properties) {
    const read = (field) => `(${call(name, valid[0])})[${JSON.stringify(field)}];`;
    lines.push(...(outputSchema.required ?? []).map((field) => [read(field), true]), [read('not_there'), false]);
  }
  return lines;
}

async function misjudged(language, list) {
  const files = {};
  const expected = new Map();
  for (const { name, tools } of list) {
    const declarations = renderers.get(language).declarations(readCatalog(tools).catalog);
    const lines = tools.flatMap((tool) => linesFor(tool, (...call) => writeCall[language](declarations, ...call)));
    const file = `sdk_${name.replace(/\W/g, '_')}.${extensions[language]}`;
    // A function for each line: pyright gives up on one that is very long.
    const wrap = (code, index) => (language === 'python' ? `async def use${index}(): ${code}` : `;${code}`);
    files[file] = declarations + lines.map(([code], index) => wrap(code, index)).join('\n');
    for (const [index, line] of lines.entries())
      expected.set(`${file}:${declarations.split('\n').length + index}`, line);
  }
  const errors = new Map(
    (await checkers[language](files)).map(({ file, line, message }) => [`${file}:${line}`, message]),
  );
  return {
    refused: [...errors]
      .filter(([place]) => expected.get(place)?.[1] !== false)
      .map(([place, message]) => `${place} ${expected.get(place)?.[0]}: ${message}`),
    accepted: [...expected].filter(([place, [, valid]]) => !valid && !errors.has(place)).map(([, [code]]) => code),
    wrongCalls: [...expected.values()].filter(([, valid]) => !valid).length,
  };
}

describe.each(['python', 'typescript'])('%s', (language) => {
  test('awkward tools: the checker accepts valid calls, and rejects each wrong leaf and absent field', async () => {
    const { wrongCalls, ...faults } = await misjudged(language, [{ name: 'awkward', tools: awkwardTools }]);
    expect(faults).toEqual({ refused: [], accepted: [] });
    expect(wrongCalls).toBeGreaterThan(30);
  });

  corpusTest('real catalogues: the same, for every tool', catalogs, async () => {
    const { wrongCalls, ...faults } = await misjudged(language, catalogs);
    expect(faults).toEqual({ refused: [], accepted: [] });
    expect(wrongCalls).toBeGreaterThan(1900);
  });

  const suite = ['draft7', 'draft2020-12'].flatMap((draft) => corpusFiles(`json-schema-suite/tests/${draft}`));
  corpusTest('every schema of the JSON Schema test suite renders to declarations without an error', suite, async () => {
    const files = suite.map(({ data }, index) => {
      const tools = data.map(({ schema }, number) => ({
        name: `t${number}`,
        inputSchema: schema,
        outputSchema: schema,
      }));
      return [`sdk${index}.${extensions[language]}`, renderers.get(language).declarations(readCatalog(tools).catalog)];
    });
    const byName = Object.fromEntries(files);
    const errors = await checkers[language](byName);
    expect(errors.map(({ file, line, message }) => `${byName[file].split('\n')[line - 1]}: ${message}`)).toEqual([]);
  });
});
