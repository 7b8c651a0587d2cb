import { verbatimOf, withVerbatim } from '../../core/json/verbatim.js';
import { isStandardSchema } from '../../core/standard-schema.js';
import type { Schema, Tool } from '../../tools/define.js';
import { declaresDates, fitToSchema } from '../../tools/fit.js';
import { schemaOf } from '../../tools/schemas.js';
import { LARGE_BYTES, validate } from '../../tools/validate.js';
import { listViolations, type Validated } from '../../tools/violations.js';
import type { CallError } from '../../types.js';
import { letOthersRun } from './arguments.js';
import { failure, type Outcome, toContent } from './outcome.js';
import { type Snapshot, snapshot } from './snapshot.js';

type Accepted = { value: unknown };

const warned = new WeakSet<Tool>();

/** What the caller gets of a tool's result. Throws if that is invalid. It gives a promise only if it has to wait. */
export function acceptResult(tool: Tool, returned: unknown): Accepted | Promise<Accepted> {
  const taken = snapshot(returned);
  const { output } = tool;
  if (output === undefined || tool.enforcesOutput === false)
    return { value: withVerbatim(taken.value, verbatimOf(returned)) };
  const { outputSchema } = schemaOf(tool);
  const isPlain = !taken.hasAttachments && !taken.isConverted && !declaresDates(outputSchema);
  if (!isPlain || taken.minBytes >= LARGE_BYTES)
    return acceptInSteps(output, isPlain ? undefined : outputSchema, taken, returned);
  const checked = validate(output, taken.value);
  return checked instanceof Promise ? checked.then(accept) : accept(checked);
}

/** `json` is set if the result has to be fitted to it. */
async function acceptInSteps(output: Schema, json: unknown, taken: Snapshot, returned: unknown): Promise<Accepted> {
  const { value, minBytes, isConverted } = taken;
  const pause = (): unknown => minBytes >= LARGE_BYTES && letOthersRun();
  await pause();
  let checked = await validate(output, json === undefined ? value : fitToSchema(json, value).value, minBytes);
  await pause();
  if (checked.violations.length > 0 && isConverted && isStandardSchema(output)) {
    // The schema may describe the value as the tool has it, with `z.instanceof(Decimal)`, and not as it crosses.
    const asItWas = await validate(output, returned, minBytes);
    if (asItWas.violations.length === 0) checked = asItWas;
  }
  return json === undefined ? accept(checked) : snapshot(accept(checked).value);
}

function accept({ value, violations }: Validated): Accepted {
  if (violations.length > 0) throw new Error(`\n${listViolations(violations)}`);
  return { value: value ?? null };
}

/** Only the host's developer can mend a result, so the details are in the error, and not in what the model reads. */
export function invalidResult(tool: Tool, details: string): Outcome {
  const error: CallError = { code: 'INVALID_TOOL_OUTPUT', message: `${opening(tool)}: ${details}` };
  if (!warned.has(tool)) process.emitWarning(error.message, { code: error.code });
  warned.add(tool);
  return failure(error.code, error.message, toContent(`Error: ${messageForModel(tool, error)}`));
}

export function messageForModel(tool: Tool, { code, message }: CallError): string {
  const isInvalid = code === 'INVALID_TOOL_OUTPUT' && message.startsWith(opening(tool));
  return isInvalid ? `${opening(tool)}. The fault is in the tool, and not in this call.` : message;
}

function opening({ name }: Tool): string {
  return `${name} ran, but its result is invalid`;
}
