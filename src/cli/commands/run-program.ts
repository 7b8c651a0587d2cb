import { ignore, untilAborted } from '../../core/async.js';
import { textOf } from '../../core/content.js';
import { imageExtension } from '../../core/image-format.js';
import { encodeJson } from '../../core/json/codec.js';
import { mapText } from '../../core/json/map-text.js';
import { saveFiles } from '../../core/save-files.js';
import { type BatchResult, type BuiltInRuntime, type CallResult, PtcExecutor, type RunSummary } from '../../index.js';
import { type Setup, withRuntime } from '../runtime.js';
import type { RuntimeFlags } from '../start-runtime.js';
import { write } from '../terminal.js';
import { showProgress, traceCalls, waterfall } from '../trace.js';

export interface RunFlags extends RuntimeFlags {
  json?: boolean;
  trace?: boolean;
}

// Long enough to hear why a server fails, even one that the program does not name.
const FAILURE_WAIT_MS = 1000;

export function runProgram(
  code: string,
  starting: Promise<BuiltInRuntime>,
  flags: RunFlags,
  signal: AbortSignal,
): Promise<number> {
  return withRuntime(flags, starting, async (setup, servers) => {
    await untilAborted(Promise.all([servers.neededBy(code), servers.briefly(FAILURE_WAIT_MS)]), signal).catch(ignore);
    for (const name of servers.starting())
      write(process.stderr, `The MCP server ${JSON.stringify(name)} is still starting, and is left out.`);
    return runCode(code, setup, flags, signal);
  });
}

async function runCode(code: string, setup: Setup, flags: RunFlags, signal: AbortSignal): Promise<number> {
  const executor = new PtcExecutor(setup, { maxResultChars: Number.MAX_SAFE_INTEGER });
  const calls = flags.trace || process.stderr.isTTY ? traceCalls(executor) : [];
  const hideProgress = showProgress(calls);
  const batch = await executor.execute({
    calls: [{ id: 'run', name: 'run_code', arguments: { code, description: 'polyptc run' } }],
    signal,
  });
  hideProgress();
  const result = batch.results[0] as CallResult;
  // The library leaves a program's value as it is, but here it is shown.
  if (result.run?.value !== undefined) result.run.value = mapText(result.run.value, (text) => setup.tools.mask(text));
  if (!flags.json) printText(result, batch);
  const files = await handOver(result.run, flags);
  if (flags.json) printJson(result, batch, { files, calls: flags.trace ? calls : undefined });
  const overlapping = new Set(setup.tools.visible().flatMap((tool) => (tool.isConcurrencySafe ? tool.name : [])));
  if (flags.trace) process.stderr.write(waterfall(calls, (name) => overlapping.has(name)));
  return signal.aborted ? 130 : Number(result.isError);
}

function printJson({ isError, content, error, run }: CallResult, batch: BatchResult, extra: object): void {
  const { value, logs = [], sandbox, failure }: Partial<RunSummary> = run ?? {};
  const { additionalContexts } = batch;
  const report = { isError, content, error: error && { ...error, kind: failure?.kind }, value, logs, sandbox };
  process.stdout.write(`${encodeJson({ ...report, additionalContexts, ...extra })}\n`);
}

/** What the program showed goes to standard output, even if it failed. All else goes to standard error. */
function printText({ error, run }: CallResult, { additionalContexts }: BatchResult): void {
  const { output = [], notes = [] }: Partial<RunSummary> = run ?? {};
  write(process.stdout, textOf(output));
  write(process.stderr, [...(error ? [`Error: ${error.message}`] : []), ...notes].join('\n'));
  for (const context of additionalContexts) write(process.stderr, textOf(context.content));
}

/** Saves the files, and the images that a terminal cannot show. Resolves to what `--json` says of them. */
async function handOver(run: RunSummary | undefined, { out, json }: RunFlags): Promise<object[] | undefined> {
  const images = (json ? [] : (run?.output ?? [])).filter((part) => part.type === 'image');
  const files = [
    ...(run?.files ?? []),
    ...images.map(({ mimeType, data }, index) => ({
      name: `shown-${index + 1}.${imageExtension(mimeType)}`,
      mimeType,
      data: Buffer.from(data, 'base64'),
    })),
  ];
  if (files.length === 0) return undefined;
  const paths = out === undefined ? [] : await saveFiles(files, out);
  const unsaved = `Not saved: ${files.map(({ name }) => name).join(', ')}. Pass --out DIR to keep files and images.`;
  write(process.stderr, out === undefined ? unsaved : paths.map((path) => `Saved ${path}`).join('\n'));
  return files.map(({ name, mimeType, data }, index) => ({ name, mimeType, size: data.length, path: paths[index] }));
}
