import { loadTemplate, type Renderer } from '../kit/index.js';
import { declarations, signature } from './declarations.js';
import { typeOf } from './types.js';

const fillInstructions = loadTemplate(new URL('./instructions.hbs', import.meta.url));

function example(args: Readonly<Record<string, string>>): string {
  const properties = Object.entries(args).map(([name, value]) => `${name}: '${value}'`);
  return JSON.stringify({
    code: `inspect(await tools.bash({ ${properties.join(', ')} }))`,
    description: 'List the files here',
  });
}

export const typescriptRenderer: Renderer = {
  language: 'typescript',
  showsReturnValue: 'when-silent',
  declarations,
  instructions: ({ index, bashExample }) => fillInstructions({ index, example: bashExample && example(bashExample) }),
  runCode: {
    description:
      'Run a TypeScript program that calls tools with `await tools.name({...})`. The result is what it shows with `inspect(...)` or `console`.',
    code: 'The TypeScript program.',
  },
  environment: {
    scratchFolder: 'os.tmpdir()',
    pictures: () => 'To see an image: `inspect(Image(path or bytes))`.',
  },
  signature,
  sketch: (shape) => typeOf(shape),
};
