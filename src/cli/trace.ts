import { shorten } from '../core/text.js';
import { type PtcExecutor, quote } from '../index.js';
import { paint } from './terminal.js';

interface TracedCall {
  name: string;
  startMs: number;
  endMs?: number;
  isError?: boolean;
}

const BAR_COLUMNS = 40;
const MOST_ROWS = 60;

/** The executor's nested calls, as they happen. */
export function traceCalls(executor: PtcExecutor): TracedCall[] {
  const calls: TracedCall[] = [];
  const open = new Map<string, TracedCall>();
  const origin = performance.now();
  const now = (): number => Math.round((performance.now() - origin) * 100) / 100;
  executor.on('tool/ptc-dispatch-start', ({ subCallId, name }) => {
    const call = { name, startMs: now() };
    calls.push(call);
    open.set(subCallId, call);
  });
  executor.on('tool/ptc-dispatch', ({ subCallId, isError }) => {
    Object.assign(open.get(subCallId) ?? {}, { endMs: now(), isError });
    open.delete(subCallId);
  });
  return calls;
}

function printable(name: string): string {
  return shorten(quote(name).slice(1, -1), 36);
}

/** One row for each call, with time running left to right. */
export function waterfall(calls: readonly TracedCall[], overlaps: (name: string) => boolean): string {
  if (calls.length === 0) return 'No tool was called.\n';
  const first = calls[0]?.startMs ?? 0;
  const span = calls.reduce((latest, call) => Math.max(latest, call.endMs ?? 0), first) - first || 1;
  const column = (ms: number): number => Math.min(BAR_COLUMNS - 1, Math.floor(((ms - first) / span) * BAR_COLUMNS));
  const numbered = [...calls.entries()];
  const shown = calls.length > MOST_ROWS ? [...numbered.slice(0, MOST_ROWS - 10), ...numbered.slice(-10)] : numbered;
  const width = Math.max(...shown.map(([, call]) => printable(call.name).length));
  const rows = shown.map(([index, { name, startMs, endMs = startMs, isError }]) => {
    const length = Math.max(1, (endMs - first >= span ? BAR_COLUMNS : column(endMs)) - column(startMs));
    const bar = paint(
      isError ? 'red' : overlaps(name) ? 'cyan' : 'yellow',
      (overlaps(name) ? '=' : '#').repeat(length),
    );
    const track = `${' '.repeat(column(startMs))}${bar}${' '.repeat(BAR_COLUMNS - column(startMs) - length)}`;
    return `${String(index + 1).padStart(4)} ${printable(name).padEnd(width)} |${track}| ${(endMs - startMs).toFixed(1)} ms${isError ? ' failed' : ''}`;
  });
  if (shown.length < calls.length)
    rows.splice(-10, 0, `     ... ${calls.length - shown.length} more calls; --json lists them all`);
  return `${rows.join('\n')}\n${paint('dim', `${calls.length} calls in ${span.toFixed(1)} ms. = may overlap, # runs alone.`)}\n`;
}

/** Keeps a status line on a terminal. Returns what removes it. */
export function showProgress(calls: readonly TracedCall[]): () => void {
  const { stderr } = process;
  if (!stderr.isTTY) return () => {};
  const started = performance.now();
  const timer = setInterval(() => {
    const running = calls.filter((call) => call.endMs === undefined);
    const line = `${((performance.now() - started) / 1000).toFixed(1)} s, ${calls.length - running.length} calls done${running[0] ? `, ${running.length} running: ${printable(running[0].name)}` : ''}`;
    stderr.write(`\r\x1b[K${paint('dim', line.slice(0, (stderr.columns || 80) - 1))}`);
  }, 100);
  return () => {
    clearInterval(timer);
    stderr.write('\r\x1b[K');
  };
}
