import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { command, root } from './support/system.js';

const docs = readdirSync(join(root, 'docs'), { recursive: true }).filter((name) => name.endsWith('.md'));
const pages = ['README.md', 'CHANGELOG.md', ...docs.map((name) => `docs/${name}`), 'test/fixtures/examples-0.1.md'];
const read = (page) => readFileSync(join(root, page), 'utf8');
const blocksOf = (page) => [...read(page).matchAll(/^```(\w+) ?(.*)\n([\s\S]*?)^```$/gm)];

/** What a script says it prints: the comment after a `console.log`, and those on the lines below it. */
function promised(code) {
  const statements = [...code.matchAll(/^console\.log.*;((?:\s\/\/ .*)+)/gm)];
  return statements.flatMap(([, comments]) => comments.split(/\s\/\/ /).slice(1));
}

// A block with a file name is saved. A `js` block is run, and so is each command of a `console` block.
test.each(pages.filter((page) => blocksOf(page).some(([, language]) => /^(js|console)$/.test(language))))(
  'the examples in %s do what they say',
  async (page) => {
    // Inside the package, so that its name and its dependencies resolve.
    mkdirSync(join(root, '.cache'), { recursive: true });
    const cwd = mkdtempSync(join(root, '.cache/docs-'));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    symlinkSync(command, join(cwd, 'polyptc'));
    const shell = execa({ cwd, shell: true, env: { PATH: cwd + delimiter + process.env.PATH } });

    for (const [, language, file, text] of blocksOf(page)) {
      if (file) {
        mkdirSync(dirname(join(cwd, file)), { recursive: true });
        writeFileSync(join(cwd, file), text);
      } else if (language === 'js') {
        writeFileSync(join(cwd, 'example.js'), text);
        const { stdout } = await execa(process.execPath, ['example.js'], { cwd });
        for (const line of promised(text)) expect(stdout).toContain(line);
      } else if (language === 'console') {
        for (const [, line, output] of text.matchAll(/^\$ (.*)\n([^$]*)/gm))
          expect((await shell(line)).stdout).toContain(output.trim());
      }
    }
  },
);

test.each(pages)('every link in %s leads to a file and a heading', (page) => {
  const links = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)];
  const broken = links.filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(root, target))) return true;
    const headings = read(target).match(/(?<=^#+ ).*/gm) ?? [];
    return anchor && !headings.some((heading) => heading.toLowerCase().replaceAll(' ', '-') === anchor);
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
