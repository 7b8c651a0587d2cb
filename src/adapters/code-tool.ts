// What the adapters share: one executor, offered to a framework as one tool.
import { createHash } from 'node:crypto';
import type { Content } from '../core/content.js';
import { FILES_DROPPED } from '../core/save-files.js';
import { programGuide } from '../core/sections.js';
import {
  type Approval,
  type BatchResult,
  type ModelTool,
  type Prompt,
  type PtcConfig,
  type PtcContext,
  PtcExecutor,
  type RunCodeArguments,
  type RunFile,
  type RunStore,
  type Tool,
  ToolRegistry,
} from '../index.js';

/** `Locals` is what the framework passes to a tool beside its input. */
export interface SharedOptions<Tools, Locals> extends Omit<PtcContext, 'tools'> {
  /** The framework's own tools, or a registry such as `connectMcp` and `connectOpenApi` give. */
  tools: Tools | ToolRegistry;
  /**
   * The tools that only read, whose calls may overlap. Any other runs alone, in order.
   * @default none
   */
  concurrencySafe?: readonly string[];
  /**
   * The tools that change something. When a program fails, the model is told not to repeat their completed calls.
   * @default none
   */
  hasEffects?: readonly string[];
  /** The conversation's id, or a function that finds it. Retained variables and paused programs belong to it. */
  agent?: string | ((locals: Locals) => string | undefined);
  /** Gets the files that a program hands to the user. Without it, the model is told that they were dropped. */
  onFiles?(files: RunFile[], locals: Locals): unknown;
}

/** One of the model's calls, as a framework hands it over. */
export interface FrameworkCall<Locals> {
  id: string;
  input: RunCodeArguments;
  locals: Locals;
  signal?: AbortSignal;
  /** Where the call stands in its conversation, since some providers use one id again and again. */
  position?: string;
}

export interface Reply {
  isError: boolean;
  content: Content[];
}

export class CodeTool<Locals> {
  readonly executor: PtcExecutor;
  readonly store: RunStore | undefined;
  readonly name: string;
  readonly parameters: ModelTool['parameters'];
  readonly #options: SharedOptions<Tool[], Locals>;

  constructor(options: SharedOptions<Tool[], Locals>, config?: PtcConfig) {
    const { tools, concurrencySafe = [], hasEffects = [], agent, onFiles: _, ...ctx } = options;
    this.#options = options;
    this.store = ctx.store;
    const approve = ctx.approve ?? (ctx.store && ((): 'pause' => 'pause'));
    this.executor = new PtcExecutor({ ...ctx, approve, tools: marked(tools, { concurrencySafe, hasEffects }) }, config);
    const prompt = this.executor.prompt(typeof agent === 'string' ? agent : undefined);
    const { name, parameters } = prompt.tools[0] as ModelTool;
    this.name = name;
    this.parameters = structuredClone(parameters);
  }

  /** One conversation keeps its prompt, and is told of changes in a result. Many share this, so it follows the tools. */
  get description(): string {
    const { agent } = this.#options;
    return descriptionOf(typeof agent === 'string' ? this.executor.prompt(agent) : this.executor.repin());
  }

  agentOf(locals: Locals): string | undefined {
    const { agent } = this.#options;
    return typeof agent === 'function' ? agent(locals) : agent;
  }

  /** With a store, a second start of one call gives the batch as it stands. */
  start(call: FrameworkCall<Locals>): Promise<BatchResult> {
    const { input, locals, signal } = call;
    const calls = [{ id: call.id, name: this.name, arguments: input }];
    // Calls that name no conversation may come from many, which must not wait for each other.
    const agent = this.agentOf(locals) ?? (this.store || this.#options.ptcRuntime.retainsState ? undefined : {});
    return this.executor.execute({ id: batchId(call), calls, agent, locals, signal, sideBySide: agent === undefined });
  }

  resume(
    id: string,
    { locals, signal }: FrameworkCall<Locals>,
    decisions?: Record<string, Approval>,
  ): Promise<BatchResult> {
    const agent = this.agentOf(locals);
    return this.executor.resume({ id, decisions, agent, locals, signal, sideBySide: agent === undefined });
  }

  /** What the model reads of a batch that is done. */
  read({ results: [result], additionalContexts }: BatchResult): Reply {
    const content = [...(result?.content ?? []), ...additionalContexts.flatMap((context) => context.content)];
    if (result?.run?.files.length && !this.#options.onFiles) content.push({ type: 'text', text: FILES_DROPPED });
    return { isError: result?.isError === true, content };
  }

  /** Hands the batch's files to the host, and reads it. */
  async reply(batch: BatchResult, locals: Locals): Promise<Reply> {
    const files = batch.results[0]?.run?.files ?? [];
    if (files.length > 0) await this.#options.onFiles?.(files, locals);
    return this.read(batch);
  }
}

/** A framework's tool has no system prompt, so its description holds the SDK. */
export function descriptionOf(prompt: Prompt): string {
  return `${prompt.tools[0]?.description}\n\n${programGuide(prompt)}`;
}

/** A registry's tools may change, as when a slow server answers, and a framework reads the description at each step. */
export function keepDescribing<T extends object>(tool: T, get: () => unknown): T {
  const set = (value: unknown): void => void Object.defineProperty(tool, 'description', { value, writable: true });
  return Object.defineProperty(tool, 'description', { get, set, enumerable: true, configurable: true });
}

export function batchId({ id, input, position = '' }: FrameworkCall<unknown>): string {
  return batchIdStart(id, input.code) + digest(position);
}

export function batchIdStart(callId: string, code: unknown): string {
  return `${callId}:${digest(String(code))}`;
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

type Marks = Record<'concurrencySafe' | 'hasEffects', readonly string[]>;

function marked(tools: Tool[] | ToolRegistry, marks: Marks): Tool[] | ToolRegistry {
  for (const [option, names] of Object.entries(marks).filter(([, names]) => names.length > 0)) {
    if (tools instanceof ToolRegistry)
      throw new TypeError(`Leave out ${option}: a registry's tools say so themselves.`);
    const unknown = names.find((name) => !tools.some((tool) => tool.name === name));
    if (unknown) throw new TypeError(`${option} names ${JSON.stringify(unknown)}, which is not among the tools.`);
  }
  if (tools instanceof ToolRegistry) return tools;
  return tools.map((tool) => ({
    ...tool,
    isConcurrencySafe: marks.concurrencySafe.includes(tool.name),
    hasEffects: marks.hasEffects.includes(tool.name) || undefined,
  }));
}
