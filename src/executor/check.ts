import { isRecord } from '../core/json/value.js';
import type { SurveyedCall } from '../core/protocol/survey.js';
import type { RunOptions } from '../core/runtime.js';
import type { Tool } from '../tools/define.js';
import { mendArguments } from '../tools/mend.js';
import { schemaOf } from '../tools/schemas.js';
import { argumentViolations, validate } from '../tools/validate.js';
import { listViolations, type Violation } from '../tools/violations.js';
import type { Run } from './run.js';

/** Under these, what one argument may be depends on another. */
const LINKING_KEYWORDS = ['$ref', 'allOf', 'anyOf', 'oneOf', 'not', 'if', 'dependencies', 'dependentSchemas'];

/** What tells the runtime why a call that a program does not guard would be refused. */
export function checkCalls({ toolbox, caller }: Run): RunOptions['check'] {
  return async (call) => {
    const tools = toolbox.visible(caller.agentId);
    const sdk = toolbox.sdkOf(tools, caller.agentId);
    const name = sdk.aliases.get(call.name) ?? call.name;
    const tool = call.namespace === 'tools' && tools.find((each) => each.name === name);
    const violations = tool ? await certainViolations(tool, call) : [];
    return violations.length === 0
      ? undefined
      : `Invalid arguments for ${name}:\n${listViolations(violations)}\n${sdk.usage(name)}`;
  };
}

/** The violations that a call is certain to be refused for, whatever its computed arguments turn out to be. */
async function certainViolations(tool: Tool, { arguments: literal, computed }: SurveyedCall): Promise<Violation[]> {
  const { inputSchema: schema } = schemaOf(tool);
  if (literal === undefined || !isRecord(schema)) return [];
  if (computed.length > 0 && LINKING_KEYWORDS.some((keyword) => keyword in schema)) return [];
  const standIns = Object.fromEntries(computed.map((key) => [key, '']));
  const args = mendArguments(tool, isRecord(literal) ? { ...literal, ...standIns } : literal);
  const isOpen =
    isRecord(schema.additionalProperties) || 'patternProperties' in schema || 'unevaluatedProperties' in schema;
  const isUndeclared = (key: string | number): boolean => !isOpen && !Object.hasOwn(Object(schema.properties), key);
  const isCertain = ({ path: [key] }: Violation): boolean =>
    key === undefined ? computed.length === 0 : !computed.includes(key as string) || isUndeclared(key);
  const violationsUnder = async (parameters: Tool['parameters']): Promise<Violation[]> =>
    argumentViolations(tool, args, await validate(parameters, args));

  const suspected = (await violationsUnder(schema)).filter(isCertain);
  if (suspected.length === 0 || tool.parameters === schema) return suspected;
  // A library's schema may coerce what its JSON Schema refuses, and its refinements may pass later. Both must agree.
  const confirmed = await violationsUnder(tool.parameters).catch(() => []);
  const keys = suspected.map(({ path }) => path[0]);
  // A strict zod object puts the fault of an unknown key on the object itself.
  if (keys.some((key) => key !== undefined && isUndeclared(key))) keys.push(undefined);
  return confirmed.filter(({ path }) => keys.includes(path[0]));
}
