import { setImmediate } from 'node:timers/promises';
import { mendArguments } from '../../tools/mend.js';
import { argumentViolations, LARGE_BYTES, validate } from '../../tools/validate.js';
import { listViolations, type Validated } from '../../tools/violations.js';
import type { Call } from './call.js';
import { CallFailure } from './outcome.js';

/** Mends and validates a call's arguments, or throws. It gives a promise only if it has to wait. */
export function acceptArguments(call: Call): Promise<void> | undefined {
  if (call.argsBytes >= LARGE_BYTES) return acceptInSteps(call);
  const args = mendArguments(call.tool, call.args);
  const checked = validate(call.tool.parameters, args);
  if (checked instanceof Promise) return checked.then((late) => accept(call, args, late));
  accept(call, args, checked);
  return undefined;
}

async function acceptInSteps(call: Call): Promise<void> {
  await letOthersRun();
  const args = mendArguments(call.tool, call.args);
  await letOthersRun();
  const checked = await validate(call.tool.parameters, args, call.argsBytes);
  await letOthersRun();
  accept(call, args, checked);
  await letOthersRun();
}

/** One immediate alone can come before any timer or input has had a turn. */
export async function letOthersRun(): Promise<void> {
  await setImmediate();
  await setImmediate();
}

function accept(call: Call, args: unknown, checked: Validated): void {
  const { tool, group } = call;
  const violations = argumentViolations(tool, args, checked);
  if (violations.length > 0) {
    const message = `Invalid arguments for ${tool.name}:\n${listViolations(violations)}\n${group.owner.usage(tool)}`;
    throw new CallFailure('INVALID_ARGS', message.trim());
  }
  call.accept(checked.value);
}
