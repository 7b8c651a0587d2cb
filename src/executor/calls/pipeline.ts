import { isToolImage } from '../../core/binding-values.js';
import type { Content } from '../../core/content.js';
import { messageOf } from '../../core/errors.js';
import { checkJson } from '../../core/json/check.js';
import { deepFreeze, isRecord, mapLeaves } from '../../core/json/value.js';
import type { Tool, ToolContext } from '../../tools/define.js';
import { strayArguments, validate } from '../../tools/validate.js';
import { listViolations } from '../../tools/violations.js';
import type { Hooks, ToolCall } from '../hooks.js';
import { CallFailure, failure, type Outcome, renderValue, toContent } from './outcome.js';
import { applyOutputPolicy } from './output-policy.js';
import { notDispatched, seekPermission } from './permission.js';

/** One call on its way through the pipeline. */
export interface Invocation {
  tool: Tool;
  /** Lossless JSON, frozen, that nobody else holds. */
  args: unknown;
  hasBigNumbers: boolean;
  parentCallId: string | undefined;
  context: ToolContext;
  hooks: readonly Hooks[];
  /** Once this aborts, the body will not start. `context.signal` may let a started one finish. */
  admission: AbortSignal;
  /** How far it got, which is what a retry needs to know. */
  body: 'not started' | 'started' | 'returned' | 'threw';
  /** The validated arguments. */
  parsed?: unknown;
  isVisible(): boolean;
  usage(): string;
}

/** The same steps for direct and nested calls. It never rejects. */
export async function runPipeline(invocation: Invocation): Promise<Outcome> {
  const { tool, args, context, hooks, admission } = invocation;
  let call: ToolCall;
  try {
    let checked = validate(tool.parameters, args, invocation.hasBigNumbers);
    // Awaiting only what is asynchronous lets plain calls start in the order they came.
    if (checked instanceof Promise) checked = await checked;
    const violations = isRecord(args)
      ? [...checked.violations, ...strayArguments(tool, args, checked.value)]
      : [{ path: [], message: 'must be an object of named arguments' }];
    if (violations.length > 0) {
      return failure(
        'INVALID_ARGS',
        `Invalid arguments for ${tool.name}:\n${listViolations(violations)}\n${invocation.usage()}`.trim(),
      );
    }
    invocation.parsed = deepFreeze(checked.value);
    const { callId, agent } = context;
    call = {
      callId,
      parentCallId: invocation.parentCallId,
      name: tool.name,
      arguments: invocation.parsed,
      agent,
      signal: admission,
    };
    if (tool.needsApproval || hooks.some(({ policy, guards }) => policy || guards)) {
      const asks =
        typeof tool.needsApproval === 'function'
          ? await tool.needsApproval(call.arguments, context)
          : tool.needsApproval;
      await seekPermission(Object.freeze(call), hooks, Boolean(asks));
    }
    if (admission.aborted) throw notDispatched();
    if (!invocation.isVisible()) return failure('UNKNOWN_TOOL', `${tool.name} is not available to this agent.`);
  } catch (error) {
    return failureFrom(error);
  }

  let outcome = await runBody(invocation);
  for (const holder of hooks) {
    if (holder.outputPolicy === undefined) continue;
    outcome = await applyOutputPolicy(holder.outputPolicy.bind(holder), call, outcome, (value) =>
      success(invocation, snapshot(value).value),
    ).catch((error) =>
      failure('OUTPUT_BLOCKED', `${tool.name} ran, but the output policy failed: ${messageOf(error)}`),
    );
  }
  return outcome;
}

async function runBody(invocation: Invocation): Promise<Outcome> {
  const { tool, context } = invocation;
  let returned: unknown;
  try {
    invocation.body = 'started';
    returned = await tool.execute(invocation.parsed, context);
    invocation.body = 'returned';
  } catch (error) {
    if (context.signal.aborted && !(error instanceof CallFailure)) return failure('ABORTED', 'tool call aborted');
    invocation.body = 'threw';
    return failureFrom(error);
  }
  try {
    const { value, hasBigNumbers } = snapshot(returned);
    if (tool.output === undefined) return success(invocation, value);
    let checked = validate(tool.output, value, hasBigNumbers);
    if (checked instanceof Promise) checked = await checked;
    if (checked.violations.length > 0) throw new Error(`\n${listViolations(checked.violations)}`);
    return success(invocation, checked.value ?? null);
  } catch (error) {
    return failure('INVALID_TOOL_OUTPUT', `${tool.name} ran, but its result is invalid: ${messageOf(error)}`);
  }
}

/** A copy, because a later call may change the object that this one returned. */
function snapshot(returned: unknown): { value: unknown; hasBigNumbers: boolean } {
  const { hasBigNumbers } = checkJson(returned ?? null, { isAttachment: isToolImage });
  return { value: mapLeaves(returned ?? null, (leaf) => leaf), hasBigNumbers };
}

function success({ tool, parsed }: Invocation, value: unknown): Outcome {
  let rendered: Content[] | undefined;
  function render(): Content[] {
    try {
      return tool.renderContent ? toContent(tool.renderContent(value, parsed)) : renderValue(value);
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

function failureFrom(error: unknown): Outcome {
  return error instanceof CallFailure
    ? failure(error.code, error.message, error.content)
    : failure('TOOL_FAILED', messageOf(error));
}
