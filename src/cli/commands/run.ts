import { extname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { decodeText, InputError, readText } from '../../core/files.js';
import { encodeJson } from '../../core/json/codec.js';
import type { PtcRunResult, PtcRunSpec } from '../../core/runtime.js';
import { textOf } from '../../executor/calls/outcome.js';
import { PtcExecutor } from '../../executor/executor.js';
import { toRegistry } from '../../tools/registry.js';
import { type RuntimeFlags, type Setup, withRuntime } from '../runtime.js';
import { interruption, write } from '../terminal.js';
import { showProgress, traceCalls, waterfall } from '../trace.js';

interface RunFlags extends RuntimeFlags {
  json?: boolean;
  trace?: boolean;
}

// No model reads this output, so it is not cut to fit one.
const MAX_OUTPUT_BYTES = 64 * 2 ** 20;

export async function run(file: string, flags: RunFlags): Promise<number> {
  const code = file === '-' ? decodeText(await buffer(process.stdin), 'Standard input') : readText(file);
  const language = flags.language ?? languageOf(file, flags);
  const signal = interruption();
  return withRuntime(flags, { language, maxOutputBytes: MAX_OUTPUT_BYTES }, (setup) =>
    runCode(code, setup, flags, signal),
  );
}

function languageOf(file: string, { backend }: RunFlags): 'python' | 'typescript' {
  const extension = extname(file).toLowerCase();
  if (/^\.[cm]?[jt]s$/.test(extension) || (file === '-' && backend === 'node')) return 'typescript';
  if (extension === '.py' || file === '-') return 'python';
  throw new InputError(`Cannot tell the language of ${file}. Pass --language python or --language typescript.`);
}

async function runCode(code: string, setup: Setup, flags: RunFlags, signal: AbortSignal): Promise<number> {
  let ran: PtcRunResult = { logs: [], output: [] };
  // A failed program's output goes to standard output, apart from the diagnostic.
  async function runAndKeep(spec: PtcRunSpec): Promise<PtcRunResult> {
    ran = await setup.ptcRuntime.run(spec);
    return ran.error && !flags.json ? { ...ran, output: [] } : ran;
  }
  const executor = new PtcExecutor(
    { ...setup, ptcRuntime: { ...setup.ptcRuntime, run: runAndKeep } },
    { maxResultChars: Number.MAX_SAFE_INTEGER },
  );
  const calls = flags.trace || process.stderr.isTTY ? traceCalls(executor) : [];
  const hideProgress = showProgress(calls);
  const { results, additionalContexts } = await executor.execute({
    calls: [{ id: 'run', name: 'run_code', arguments: { code, description: 'polyptc run' } }],
    signal,
  });
  hideProgress();
  const [{ isError, content, error }] = results as [(typeof results)[number]];

  if (flags.json) {
    const { value, logs, sandbox } = ran;
    const report = {
      isError,
      content,
      error: error && { ...error, kind: ran.error?.kind },
      value,
      logs,
      sandbox,
      additionalContexts,
      calls: flags.trace ? calls : undefined,
    };
    process.stdout.write(`${encodeJson(report)}\n`);
  } else {
    const silent = ran.output.length === 0 && ran.value === undefined;
    write(process.stdout, textOf(isError ? ran.output : silent ? [] : content));
    if (isError || (silent && textOf(content) !== '(no output)')) write(process.stderr, textOf(content));
    for (const context of additionalContexts) write(process.stderr, textOf(context.content));
    const images = ran.output.filter((part) => part.type === 'image').length;
    if (images > 0) write(process.stderr, `The program showed ${images} image(s). --json holds their data.`);
  }
  const overlapping = new Set(
    toRegistry(setup.tools)
      .visible()
      .flatMap((tool) => (tool.isConcurrencySafe ? tool.name : [])),
  );
  if (flags.trace) process.stderr.write(waterfall(calls, (name) => overlapping.has(name)));
  return signal.aborted ? 130 : Number(isError);
}
