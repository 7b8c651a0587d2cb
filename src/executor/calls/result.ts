import { checkJson } from '../../core/json/check.js';
import { isAttachment } from '../../core/json/pack.js';
import { verbatimOf } from '../../core/json/verbatim.js';
import { tryWriting, type WrittenJson } from '../../core/json/written.js';
import { isStandardSchema } from '../../core/standard-schema.js';
import type { Schema, Tool } from '../../tools/define.js';
import { declaresDates, fitToSchema } from '../../tools/fit.js';
import { schemaOf } from '../../tools/schemas.js';
import { LARGE_BYTES, letOthersRun } from '../../tools/steps.js';
import { validate } from '../../tools/validate.js';
import { listViolations, type Validated } from '../../tools/violations.js';
import type { CallError } from '../../types.js';
import type { Call } from './call.js';
import { failure, type Outcome, toContent } from './outcome.js';
import { hasOutputPolicy } from './output-policy.js';
import { type Snapshot, snapshot } from './snapshot.js';

type Accepted = { value: unknown };

const warned = new WeakSet<Tool>();

/** What the caller gets of a tool's result. Throws if that is invalid. It gives a promise only if it has to wait. */
export function acceptResult(call: Call, returned: unknown): Accepted | Promise<Accepted> {
  const { output, enforcesOutput } = call.tool;
  if (output !== undefined && enforcesOutput !== false) {
    const finish = ({ value }: Accepted): Accepted => ({ value: written(call, value) ?? value });
    const accepted = acceptTyped(call.tool, output, returned);
    return accepted instanceof Promise ? accepted.then(finish) : finish(accepted);
  }
  if (verbatimOf(returned) === undefined) return { value: written(call, returned) ?? snapshot(returned).value };
  // A value with a verbatim text is frozen, so it needs no copy.
  checkJson(returned, { isAttachment });
  return { value: returned };
}

/** Where only the program has a use for a value, one text serves its frame, its event and the journal. */
function written({ tool, group, maxWrittenBytes }: Call, value: unknown): WrittenJson | undefined {
  if (maxWrittenBytes === undefined || tool.meta || tool.renderContent || hasOutputPolicy(group.caller))
    return undefined;
  return tryWriting(value, maxWrittenBytes);
}

function acceptTyped(tool: Tool, output: Schema, returned: unknown): Accepted | Promise<Accepted> {
  const taken = snapshot(returned);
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
