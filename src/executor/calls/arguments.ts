import { declaresDates, fitToSchema } from '../../tools/fit.js';
import { mendArguments } from '../../tools/mend.js';
import { schemaOf } from '../../tools/schemas.js';
import { LARGE_BYTES, letOthersRun } from '../../tools/steps.js';
import { argumentViolations, validate } from '../../tools/validate.js';
import { listViolations, type Validated, type Violation } from '../../tools/violations.js';
import type { Call } from './call.js';
import { CallFailure } from './outcome.js';

/** Mends and validates a call's arguments, or throws. It gives a promise only if it has to wait. */
export function acceptArguments(call: Call): Promise<void> | undefined {
  if (call.argsBytes >= LARGE_BYTES) return acceptInSteps(call);
  const args = prepare(call);
  const checked = validate(call.tool.parameters, args);
  if (checked instanceof Promise) return checked.then((late) => accept(call, args, late));
  accept(call, args, checked);
  return undefined;
}

async function acceptInSteps(call: Call): Promise<void> {
  await letOthersRun();
  const args = prepare(call);
  await letOthersRun();
  const checked = await validate(call.tool.parameters, args, call.argsBytes);
  await letOthersRun();
  accept(call, args, checked);
  await letOthersRun();
}

/** The arguments in the form that the tool's schema takes. */
function prepare(call: Call): unknown {
  const { inputSchema } = schemaOf(call.tool);
  const args = mendArguments(call.tool, call.given);
  if (call.given === call.args && !declaresDates(inputSchema)) return args;
  const { value, violations } = fitToSchema(inputSchema, args);
  refuseAny(call, violations);
  return value;
}

function accept(call: Call, args: unknown, checked: Validated): void {
  refuseAny(call, argumentViolations(call.tool, args, checked));
  call.accept(checked.value);
}

function refuseAny({ tool, group }: Call, violations: readonly Violation[]): void {
  if (violations.length === 0) return;
  const message = `Invalid arguments for ${tool.name}:\n${listViolations(violations)}\n${group.owner.usage(tool)}`;
  throw new CallFailure('INVALID_ARGS', message.trim());
}
