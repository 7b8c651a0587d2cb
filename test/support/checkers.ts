import { basename } from 'node:path';
import { execa } from 'execa';
import { folderWith, root } from './system.js';

const options = { preferLocal: true, localDir: root, reject: false };

/** Runs the language's real type checker, and gives each error as { file, line, message }. */
export const checkers = {
  async python(files) {
    const cwd = folderWith({
      ...files,
      'pyrightconfig.json': '{ "pythonVersion": "3.11", "reportUnusedExpression": "none" }',
    });
    const { stdout } = await execa('pyright', ['--outputjson'], { ...options, cwd });
    return JSON.parse(stdout).generalDiagnostics.map(({ file, range, message }) => ({
      file: basename(file),
      line: range.start.line + 1,
      message,
    }));
  },
  async typescript(files) {
    const cwd = folderWith({
      ...files,
      'tsconfig.json':
        '{ "compilerOptions": { "strict": true, "noEmit": true, "target": "es2022", "module": "esnext", "types": [] } }',
    });
    const { stdout } = await execa('tsc', ['--pretty', 'false'], { ...options, cwd });
    return stdout
      .split('\n')
      .filter((line) => /^\S/.test(line))
      .map((text) => {
        const [, file, line, message] = /^(.+?)\((\d+),\d+\): (.*)/.exec(text) ?? [];
        return { file, line: Number(line), message: message ?? text };
      });
  },
};

export const extensions = { python: 'py', typescript: 'ts' };
