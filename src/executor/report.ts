import type { Content } from '../core/content.js';
import { encodeInOrder } from '../core/json/key-order.js';
import type { PtcRunResult } from '../core/runtime.js';
import { shorten } from '../core/text.js';
import type { RunError } from '../types.js';
import { CallFailure } from './calls/outcome.js';
import { doubtAbout, listEffects } from './effects.js';
import type { RunSummary } from './results.js';
import type { Run } from './run.js';
import { isWider, standingPolicy } from './setting.js';

const ESCALATE = 'If this needs a wider sandbox, ask for it with sandbox_permissions and a justification.';
const BAD_WORKSPACE =
  "code run failed: the host's workspace folder cannot be used, so no program can run. The fault is in the host's settings, and not in this program.";

/** The facts of a run that has ended. */
export function summarize(run: Run, result: PtcRunResult, failure: RunError | undefined): RunSummary {
  const { value, logs, sandbox } = result;
  const output = result.output.map(
    (part): Content => (part.type === 'text' ? { type: 'text', text: part.text.replace(/\n$/, '') } : part),
  );
  if (!failure && showsValue(run, result))
    output.push(...texts([typeof value === 'string' ? value : encodeInOrder(value)]));
  return {
    id: run.id,
    ...(failure && { failure }),
    ...(!failure && value !== undefined && { value }),
    output: joined(output),
    logs,
    notes: [...run.notes, ...(failure ? adviceAfter(failure, run, result) : doubtsAfterSuccess(run))],
    calls: run.log.entries.map(({ summary }) => summary),
    durationMs: performance.now() - run.submittedAt,
    files: run.files,
    ...(sandbox && { sandbox }),
  };
}

function showsValue({ toolbox }: Run, { value, output, logs, notes }: PtcRunResult): boolean {
  const silent = output.length === 0 || (output.length === 1 && logs.join('\n') === notes?.join('\n'));
  return value !== undefined && (silent || (toolbox.renderer.showsReturnValue === 'always' && value !== null));
}

function doubtsAfterSuccess({ log }: Run): string[] {
  const doubt = doubtAbout(log.entries);
  return doubt ? [doubt, ...listEffects(log.entries)] : [];
}

function adviceAfter({ kind }: RunError, run: Run, { sandbox }: PtcRunResult): string[] {
  const { renderer, facts } = run.toolbox;
  const { sketch } = renderer;
  const mayEscalate = sandbox?.denied && isWider(facts.maxSandboxMode, standingPolicy(run)?.mode);
  const shapes =
    sketch && (kind === 'exception' || kind === 'invalid-output')
      ? run.log.shapes().map(([name, shape]) => `${name} returned: ${shorten(sketch(shape), 600)}`)
      : [];
  return [...(mayEscalate ? [ESCALATE] : []), ...shapes, ...listEffects(run.log.entries)];
}

/** What the model reads of a run. Throws a CallFailure if it failed. Only the error has the details of a bad workspace. */
export function contentOf(run: Run, { failure, output, notes }: RunSummary, hasBadWorkspace: boolean): Content[] {
  if (failure === undefined) {
    const content = joined([...output, ...texts(notes)]);
    return content.length > 0 ? content : texts(['(no output)']);
  }
  if (failure.kind === 'abort' && run.stopReason?.kind === 'cancelled') {
    const state = run.toolbox.ctx.ptcRuntime.retainsState ? [failure.message] : [];
    throw new CallFailure(
      'ABORTED',
      'tool call aborted',
      joined(texts(['Error: tool call aborted', ...state, ...notes])),
    );
  }
  const message = `code run failed${failure.kind === 'not-started' ? '' : ` (${failure.kind})`}: ${failure.message}`;
  const shown = hasBadWorkspace ? BAD_WORKSPACE : message;
  const lines = [`Error: ${shown}`, ...notes, ...(output.length > 0 ? ['Output so far:'] : [])];
  // A program that called this one gets only the message, and needs the effects as much as a model does.
  const whole = run.call.group.run ? [shown, ...notes].join('\n') : message;
  throw new CallFailure('CODE_RUN_FAILED', whole, joined([...texts(lines), ...output]));
}

function texts(lines: string[]): Content[] {
  return lines.map((text) => ({ type: 'text', text }));
}

/** Runs of text become one part. Providers refuse an empty one. */
function joined(parts: Content[]): Content[] {
  const content: Content[] = [];
  for (const part of parts) {
    const last = content.at(-1);
    if (part.type === 'text' && last?.type === 'text') last.text += `\n${part.text}`;
    else content.push({ ...part });
  }
  return content.filter((part) => part.type !== 'text' || part.text.trim() !== '');
}
