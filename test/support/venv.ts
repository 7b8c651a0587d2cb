import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { pythonBin } from './backends.js';
import { folderWith, root } from './system.js';

/** The interpreter of a new virtual environment, with these files among its packages. */
export async function venvWith(files, folder = folderWith()) {
  await execa(pythonBin, ['-m', 'venv', '--without-pip', folder]);
  const python = join(folder, 'bin/python');
  const { stdout: packages } = await execa(python, ['-c', 'import site; print(site.getsitepackages()[0])']);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(packages, name), content);
  return python;
}

/** An interpreter that imports one of this folder's modules as it starts. */
export function pythonThatImports(name) {
  const source = readFileSync(join(root, `test/support/${name}.py`));
  return venvWith({ [`${name}.py`]: source, 'start.pth': `import ${name}` });
}

/** An interpreter that is started by one of this folder's scripts. Asked where it is, it names itself. */
export function pythonStartedBy(name) {
  const wrapper = join(folderWith(), 'python');
  const script = `#!/bin/sh
if [ "$3" = -c ]; then exec "${pythonBin}" -c "import sys; sys.executable = '$0'; $4"; fi
exec "${pythonBin}" "${join(root, `test/support/${name}.py`)}" "${pythonBin}" "$@"
`;
  writeFileSync(wrapper, script, { mode: 0o755 });
  return wrapper;
}
