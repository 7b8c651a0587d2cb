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

/** What tells the runtime why a call that a program is sure to make would be refused. */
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
  const isCertain = ({ path: [key] }: Violation): boolean => {
    if (key === undefined) return computed.length === 0;
    return !computed.includes(key as string) || !(isOpen || Object.hasOwn(Object(schema.properties), key));
  };
  const violationsUnder = async (parameters: Tool['parameters']): Promise<Violation[]> =>
    argumentViolations(tool, args, await validate(parameters, args)).filter(isCertain);

  const suspected = await violationsUnder(schema);
  if (suspected.length === 0 || tool.parameters === schema) return suspected;
  // A library's schema may coerce what its JSON Schema refuses, and its refinements may pass later. Both must agree.
  const confirmed = await violationsUnder(tool.parameters).catch(() => []);
  return confirmed.filter(({ path }) => suspected.some((other) => other.path[0] === path[0]));
}
