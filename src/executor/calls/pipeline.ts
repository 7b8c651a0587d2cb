import { within } from '../../core/async-context.js';
import type { Content } from '../../core/content.js';
import { messageOf, UnreadableResultError } from '../../core/errors.js';
import { mayHaveEffects } from '../../tools/define.js';
import type { RawResult } from '../../tools/raw.js';
import { withholdFiles } from '../files.js';
import { acceptArguments } from './arguments.js';
import type { Call } from './call.js';
import { CallFailure, failure, failureFrom, NOT_DISPATCHED, type Outcome, renderValue, toContent } from './outcome.js';
import { applyOutputPolicy, hasOutputPolicy } from './output-policy.js';
import { needsPermission, previewPermission, seekPermission } from './permission.js';
import { acceptResult, invalidResult } from './result.js';
import { snapshot } from './snapshot.js';

/** The same steps for direct and nested calls: arguments, permission, scope, the tool, output policy. */
export async function runPipeline(call: Call): Promise<Outcome> {
  const { tool, group } = call;
  try {
    const accepting = acceptArguments(call);
    // Awaiting only what is asynchronous lets plain calls start as they came.
    if (accepting) await accepting;
    if (needsPermission(call)) {
      if (!group.owner.admits(tool)) return unavailable(call);
      await seekPermission(call, call.forTool());
    }
    if (call.isStopped) throw NOT_DISPATCHED;
    if (!group.owner.admits(tool)) return unavailable(call);
    const recorded = group.owner.journal?.starting(call);
    if (recorded) await recorded;
    if (call.isStopped) throw NOT_DISPATCHED;
  } catch (error) {
    return failureFrom(error);
  }

  if (group.owner.isForFiles) return success(call, null);
  // Made after any wait for a person, since `resume` may have brought newer `locals`.
  const context = call.forTool();
  let raw: RawResult | undefined;
  async function executeRaw(): Promise<unknown> {
    raw = await tool.executeRaw?.(call.argumentsForTool(), context);
    return raw?.value;
  }
  let outcome: Outcome | Promise<Outcome>;
  try {
    call.status = 'unknown';
    const execute = call.isRaw ? executeRaw : () => tool.execute(call.argumentsForTool(), context);
    outcome = afterReturn(call, await within(call, execute));
  } catch (error) {
    outcome = afterThrow(call, error);
  }
  if (outcome instanceof Promise) outcome = await outcome;
  return raw ? ruleOnRaw(call, outcome, raw) : rule(call, outcome, (value) => success(call, value));
}

/**
 * An output policy is written for a tool's ordinary value, so it rules on that first. If it changes anything,
 * the raw form is rebuilt from what it passed. Otherwise it rules on the raw form too, which holds more.
 */
async function ruleOnRaw(call: Call, ordinary: Outcome, result: RawResult): Promise<Outcome> {
  const ruled = await rule(call, ordinary, (value) => success(call, value));
  if (ruled.error) return ruled;
  const plain = (value: unknown): Outcome => ({ value, content: () => renderValue(value), isRaw: true });
  try {
    if (ruled !== ordinary) return plain(snapshot(result.rebuild(ruled.value)).value);
    return await rule(call, plain(snapshot(result.raw).value), plain);
  } catch (error) {
    return invalidResult(call.tool, messageOf(error));
  }
}

/** It gives a promise only if there is a policy: each one costs more while async context is followed. */
function rule(call: Call, outcome: Outcome, succeed: (value: unknown) => Outcome): Outcome | Promise<Outcome> {
  const { caller } = call.group;
  if (caller.pass?.isAbandoned) return failureFrom(NOT_DISPATCHED);
  return hasOutputPolicy(caller) ? applyPolicies(call, outcome, succeed) : outcome;
}

async function applyPolicies(call: Call, original: Outcome, succeed: (value: unknown) => Outcome): Promise<Outcome> {
  const { tool, group } = call;
  let outcome = original;
  for (const holder of group.caller.hooks) {
    if (holder.outputPolicy === undefined) continue;
    outcome = await applyOutputPolicy(holder.outputPolicy.bind(holder), call.forHooks(), outcome, (value) =>
      succeed(snapshot(value).value),
    ).catch((error) =>
      failure('OUTPUT_BLOCKED', `${tool.name} ran, but the output policy failed: ${messageOf(error)}`),
    );
  }
  call.isRedacted = outcome !== original;
  if (call.isRedacted && call.programs.length > 0) return withholdFiles(call, original, outcome);
  return outcome;
}

/** Takes a queued call as far as its question to a person, so that one pause can list them all. Any fault waits for its turn. */
export async function previewApproval(call: Call): Promise<void> {
  if (call.isPreviewed || !needsPermission(call)) return;
  call.isPreviewed = true;
  try {
    await acceptArguments(call);
    if (call.group.owner.admits(call.tool)) await previewPermission(call);
  } catch {}
}

function unavailable({ tool }: Call): Outcome {
  return failure('UNKNOWN_TOOL', `${tool.name} is not available to this agent.`);
}

function afterReturn(call: Call, returned: unknown): Outcome | Promise<Outcome> {
  call.status = 'completed';
  try {
    const accepted = acceptResult(call, returned);
    if (!(accepted instanceof Promise)) return success(call, accepted.value);
    return accepted.then(
      ({ value }) => success(call, value),
      (error) => invalidResult(call.tool, messageOf(error)),
    );
  } catch (error) {
    return invalidResult(call.tool, messageOf(error));
  }
}

function afterThrow(call: Call, error: unknown): Outcome {
  if (error instanceof UnreadableResultError) {
    call.status = 'completed';
    return failure('INVALID_TOOL_OUTPUT', `${call.tool.name} ran, but its result cannot be read: ${error.message}`);
  }
  if (call.isAborted && !(error instanceof CallFailure)) return aborted(call);
  const outcome = failureFrom(error);
  if (outcome.error?.code !== 'OUTCOME_UNKNOWN') call.status = 'failed';
  return outcome;
}

/** A tool that throws once it is aborted may have had its effect by then. */
function aborted({ tool }: Call): Outcome {
  const doubt = mayHaveEffects(tool) ? '\nOutcome unknown (check before repeating): it had started.' : '';
  return failure('ABORTED', 'tool call aborted', toContent(`Error: tool call aborted${doubt}`));
}

function success(call: Call, value: unknown): Outcome {
  const { tool } = call;
  let rendered: Content[] | undefined;
  function render(): Content[] {
    try {
      return tool.renderContent ? toContent(tool.renderContent(value, call.parsed)) : renderValue(value);
    } catch (error) {
      return toContent(`${tool.name} ran, but its result could not be shown: ${messageOf(error)}`);
    }
  }
  return {
    value,
    content() {
      rendered ??= render();
      return rendered;
    },
  };
}
