import * as z from 'zod';
import type { Renderer } from '../../renderers/kit/renderer.js';
import { isRecord } from '../core/json/value.js';
import { type PtcRuntime, SANDBOX_MODES, type SandboxMode } from '../core/runtime.js';
import type { Schema } from '../tools/define.js';
import type { EnvironmentFacts } from './environment.js';

/** A tool as a model's API takes it. */
export interface ModelTool {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: { type: 'object'; [keyword: string]: unknown };
}

/** All that the prompt and the `run_code` schema know of its runtime. */
export type RuntimeFacts = Pick<PtcRuntime, 'executionInstructions' | 'timeout'> & {
  /** The widest sandbox that a program may ask for. */
  maxSandboxMode?: SandboxMode;
  environment: EnvironmentFacts;
};

const validator = z.object({
  code: z.string(),
  description: z.string().default(''),
  timeoutMs: z.number().positive().optional(),
  sandbox_permissions: z.enum(SANDBOX_MODES).optional(),
  justification: z.string().optional(),
});

export type RunCodeArguments = z.output<typeof validator>;

export function runCodeParameters(
  renderer: Renderer,
  { timeout, maxSandboxMode }: RuntimeFacts,
): ModelTool['parameters'] {
  const wider = SANDBOX_MODES.slice(1, SANDBOX_MODES.indexOf(maxSandboxMode ?? 'read-only') + 1);
  const timing = timeout && {
    timeoutMs: {
      type: 'number',
      description: `The time limit in milliseconds, tool calls included. Default ${timeout.defaultMs}, at most ${timeout.maxMs}.`,
    },
  };
  const escalation = wider.length > 0 && {
    sandbox_permissions: {
      type: 'string',
      enum: wider,
      description:
        "A wider sandbox for this one program's own file, network and process access. The user must approve it. Tool calls never need it.",
    },
    justification: {
      type: 'string',
      description: "With sandbox_permissions: why it is needed, in one sentence in the user's language.",
    },
  };
  return {
    type: 'object',
    properties: {
      code: { type: 'string', description: renderer.runCode.code },
      description: { type: 'string', description: 'What the program does, in a few words.' },
      ...timing,
      ...escalation,
    },
    required: ['code'],
    additionalProperties: false,
  };
}

/** Models send null for options that they have seen elsewhere, including those that this runtime does not offer. */
function withoutNulls(args: unknown): unknown {
  return isRecord(args) ? Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null)) : args;
}

/** Validates the arguments, and yields exactly the JSON Schema that the model was shown. */
export function runCodeSchema(renderer: Renderer, facts: RuntimeFacts): Schema {
  const json = (): ModelTool['parameters'] => runCodeParameters(renderer, facts);
  const fields = (facts.timeout ? validator : validator.omit({ timeoutMs: true })).strict();
  const { validate } = z.preprocess(withoutNulls, fields)['~standard'];
  return {
    '~standard': { version: 1, vendor: 'polyptc', validate, jsonSchema: { input: json, output: json } },
  } as const;
}
