import type { AgentId } from '../core/agent-id.js';
import { PtcExecutor } from '../executor/executor.js';
import { findChange, findInstability } from '../golden/check.js';
import { takeSnapshot } from '../golden/snapshot.js';
import { writeGolden } from '../golden/store.js';
import type { PromptSource } from '../prompt/assemble.js';
import { promptSource, type RenderRequest } from '../prompt/render.js';

/** An executor, or what `renderPrompt` takes. */
export type GoldenSubject = PtcExecutor | RenderRequest;

export interface GoldenOptions {
  /** Whose prompt to take from an executor. */
  agent?: AgentId;
}

function sourceOf(subject: GoldenSubject, { agent }: GoldenOptions): PromptSource {
  return promptSource(subject instanceof PtcExecutor ? subject.renderRequest(agent) : subject);
}

/** A matcher for `expect.extend`, in Vitest or Jest. It compares bytes, and never writes. */
export function toMatchGolden(
  subject: GoldenSubject,
  dir: string,
  options: GoldenOptions = {},
): { pass: boolean; message(): string } {
  const source = sourceOf(subject, options);
  const fault = findInstability(source) ?? findChange(source, dir, '`updateGolden` or `polyptc golden update`');
  return { pass: fault === undefined, message: () => fault ?? `The prompt matches ${dir}.` };
}

/** Writes the files that `toMatchGolden` compares with. Throws if the prompt is unstable. */
export function updateGolden(subject: GoldenSubject, dir: string, options: GoldenOptions = {}): void {
  const source = sourceOf(subject, options);
  const fault = findInstability(source);
  if (fault) throw new Error(fault);
  const retainState = subject instanceof PtcExecutor ? undefined : subject.retainState;
  writeGolden(dir, source.sdk.renderer.language, takeSnapshot(source), { sdk: source.options.sdk, retainState });
}
