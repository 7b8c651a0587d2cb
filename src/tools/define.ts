import { isUint8Array } from 'node:util/types';
import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import type { FromSchema, JSONSchema } from 'json-schema-to-ts';
import * as z from 'zod';
import type { AgentId } from '../core/agent-id.js';
import { isToolImage, type ToolImage } from '../core/binding-values.js';
import type { Content } from '../core/content.js';
import { isRecord, type JsonValue } from '../core/json/value.js';
import { isStandardSchema } from '../core/standard-schema.js';
import { BYTES_KEYWORD, IMAGE_KEYWORD } from '../schema/keywords.js';
import type { ToolOrigin } from './origin.js';
import type { RawResult } from './raw.js';
import { isZod3, type Zod3Schema } from './zod/v3.js';

/** zod 3 or 4, any other Standard Schema that yields JSON Schema, or plain JSON Schema. */
export type Schema =
  (StandardSchemaV1 & StandardJSONSchemaV1) | Zod3Schema | Readonly<Record<string, unknown>> | boolean;

// biome-ignore lint/suspicious/noExplicitAny: a schema that is not a literal types nothing
type Untyped = any;
type FromJson<S> = string extends keyof S ? Untyped : S extends JSONSchema ? FromSchema<S> : Untyped;
type Parsed<S> = S extends StandardSchemaV1
  ? StandardSchemaV1.InferOutput<S>
  : S extends Zod3Schema
    ? S['_output']
    : FromJson<S>;
type Accepted<S> = S extends undefined
  ? unknown
  : S extends StandardSchemaV1
    ? StandardSchemaV1.InferInput<S>
    : S extends Zod3Schema
      ? S['_input']
      : FromJson<S>;

/** The second argument of a tool's `execute`. */
export interface ToolContext {
  readonly callId: string;
  /** Aborts when nobody waits for this call any more. */
  readonly signal: AbortSignal;
  readonly agent: AgentId | undefined;
  /** Unique to this call, and the same if a durable run makes it again. Pass it to an API that takes one. */
  readonly idempotencyKey: string;
  /** What the host passed to `execute` as `locals`. */
  readonly locals: Untyped;
  /** Sends the model something after the batch's results, whatever the program does. */
  deferContext(content: string | readonly Content[]): void;
  /** Marks the batch as the end of the model's turn, provided that this call then succeeds. */
  concludeTurn(): void;
  /** Adds a line to what the model reads of this call's program, once however often it is given. */
  note(text: string): void;
  /** Waits for a person's answer, up to `approvalTimeoutMs`. The program's deadline stands still meanwhile. */
  waitForPerson<T>(ask: (signal: AbortSignal) => Promise<T>): Promise<T>;
}

export interface Tool<Args = Untyped, Result = Untyped> {
  readonly name: string;
  readonly description: string;
  readonly parameters: Schema;
  readonly output?: Schema;
  /** With `false`, `output` is only declared, and a result that breaks it is delivered. */
  readonly enforcesOutput?: boolean;
  /** Whether calls may overlap other such calls. Otherwise each runs alone, in order. */
  readonly isConcurrencySafe?: boolean;
  /**
   * With `true`, a failed program's result tells the model not to repeat its calls. With `false`, they
   * are not listed. Left out, they are listed as having run, unless the tool is concurrency-safe.
   */
  readonly hasEffects?: boolean;
  /** Whether a durable run may call it again, with the same `idempotencyKey`, when a crash left a call in doubt. */
  readonly isIdempotent?: boolean;
  /** Whether the model may also call it directly, beside `run_code`. */
  readonly direct?: boolean;
  /** Whether a call needs approval even where policy allows it. */
  readonly needsApproval?: boolean | { ask(args: Args, context: ToolContext): boolean | PromiseLike<boolean> }['ask'];
  /** `args` is the tool's own copy, which it may change. */
  execute(args: Args, context: ToolContext): Result | PromiseLike<Result>;
  /** Called in place of `execute` for `tools.name.raw(...)`, which a tool without it does not offer. */
  executeRaw?(args: Args, context: ToolContext): RawResult<Result> | PromiseLike<RawResult<Result>>;
  /** What it is listed under, such as an API's tag, when there are too many tools to name. */
  readonly group?: string;
  /** Set by a source of tools, such as an MCP server. */
  readonly origin?: ToolOrigin;
  /** Marks the tool that lists its source's resources, or with `{ uri }` reads one. Programs reach it through `sdk`. */
  readonly readsResources?: boolean;
  /** What the model and the log see of a result. By default its text or JSON, then its images. */
  renderContent?(value: Result, args: Args): string | readonly Content[];
  /** Presentation metadata for the settle event. It reaches neither program nor model. */
  meta?(value: Result, args: Args): JsonValue;
}

export const RUN_CODE = 'run_code';

export function mayHaveEffects(tool: Tool): boolean {
  return tool.hasEffects ?? !tool.isConcurrencySafe;
}

/** The zod schema of a `ToolImage`, for a tool's `parameters` or `output`. */
export function imageSchema(): z.ZodType<ToolImage, ToolImage> {
  return z.custom<ToolImage>(isToolImage, 'expected a ToolImage').meta({ type: 'object', [IMAGE_KEYWORD]: true });
}

/** The zod schema of a `Uint8Array`, for a tool's `parameters` or `output`. Python has it as `bytes`. */
export function bytesSchema(): z.ZodType<Uint8Array, Uint8Array> {
  return z.custom<Uint8Array>(isUint8Array, 'expected bytes').meta({ type: 'object', [BYTES_KEYWORD]: true });
}

/** Checks a tool, and types `execute` from its schemas. */
export function defineTool<const P extends Schema, const O extends Schema | undefined = undefined>(
  tool: Tool<Parsed<P>, Accepted<O>> & { parameters: P; output?: O },
): Tool<Parsed<P>, Accepted<O>> {
  checkTool(tool);
  return Object.freeze({ ...tool });
}

export function checkTool(tool: Tool): void {
  const name = tool?.name;
  if (typeof name !== 'string' || name === '') throw new TypeError('A tool needs a name, as a non-empty string.');
  // Other keys are the owner's business, but a slip in this one would let calls through unasked.
  const slip = Object.keys(tool).find((key) => key !== 'needsApproval' && /approv/i.test(key));
  const fault = slip ? `has the key ${slip}. Did you mean needsApproval` : findFault(tool);
  if (fault) throw new TypeError(`The tool ${JSON.stringify(name)} ${fault}${slip ? '?' : '.'}`);
}

function findFault({
  name,
  description,
  parameters,
  output,
  execute,
  isConcurrencySafe,
  group,
}: Tool): string | undefined {
  if (name === RUN_CODE) return 'has a reserved name. Choose another';
  if (typeof description !== 'string') return 'needs a description, as a string';
  if (group !== undefined && typeof group !== 'string') return 'has a group that is not a string';
  if (typeof execute !== 'function') return 'needs an execute function';
  if (isConcurrencySafe !== undefined && typeof isConcurrencySafe !== 'boolean')
    return 'needs true or false for isConcurrencySafe';
  return schemaFault('parameters', parameters) ?? (output === undefined ? undefined : schemaFault('output', output));
}

function schemaFault(option: string, schema: unknown): string | undefined {
  if (isZod3(schema)) return undefined;
  if (isStandardSchema(schema)) {
    return schema['~standard'].jsonSchema
      ? undefined
      : `has a ${option} schema that yields no JSON Schema. Use zod 3, zod 4.2 or later, or plain JSON Schema`;
  }
  const isJson = typeof schema === 'boolean' || (isRecord(schema) && !Object.values(schema).some(isStandardSchema));
  return isJson ? undefined : `needs a schema for ${option}: z.object({...}), or JSON Schema`;
}
