import { loadTemplate, type Renderer } from '../kit/index.js';
import { declarations } from './declarations.js';
import { aliases } from './names.js';
import { signature, sketch } from './sketch.js';

const fillInstructions = loadTemplate(new URL('./instructions.hbs', import.meta.url));

function example(args: Readonly<Record<string, string>>): string {
  const keywords = Object.entries(args).map(([name, value]) => `${name}='${value}'`);
  return JSON.stringify({
    code: `print(await tools.bash(${keywords.join(', ')}))`,
    description: 'List the files here',
  });
}

export const pythonRenderer: Renderer = {
  language: 'python',
  showsReturnValue: 'always',
  declarations,
  instructions: ({ index, bashExample }) => fillInstructions({ index, example: bashExample && example(bashExample) }),
  runCode: {
    description:
      'Run a Python program that calls tools with `await tools.name(...)`. The result is what it prints, then what it returns.',
    code: 'The Python program.',
  },
  environment: {
    scratchFolder: 'tempfile.gettempdir()',
    pictures: (packages) =>
      `To see an image: \`inspect(Image(path or bytes))\`${packages.includes('matplotlib') ? ', or `plt.show()`' : ''}.`,
  },
  aliases,
  signature,
  sketch,
};
