import { extname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { decodeText, InputError, readText } from '../../core/files.js';
import { startRuntime } from '../start-runtime.js';
import { interruption } from '../terminal.js';
import type { RunFlags } from './run-program.js';

// No model reads this output, so it is not cut to fit one.
const MAX_OUTPUT_BYTES = 64 * 2 ** 20;

export async function run(file: string, flags: RunFlags): Promise<number> {
  const code = file === '-' ? decodeText(await buffer(process.stdin), 'Standard input') : readText(file);
  const language = flags.language ?? languageOf(file, flags);
  const signal = interruption();
  const starting = startRuntime(flags, { language, maxOutputBytes: MAX_OUTPUT_BYTES });
  // The executor loads while the backend's processes start.
  const { runProgram } = await import('./run-program.js');
  return runProgram(code, starting, flags, signal);
}

function languageOf(file: string, { backend }: RunFlags): 'python' | 'typescript' {
  const extension = extname(file).toLowerCase();
  if (/^\.[cm]?[jt]s$/.test(extension) || (file === '-' && backend === 'node')) return 'typescript';
  if (extension === '.py' || file === '-') return 'python';
  throw new InputError(`Cannot tell the language of ${file}. Pass --language python or --language typescript.`);
}
