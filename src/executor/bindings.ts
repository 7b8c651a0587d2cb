import { BindingRejection } from '../core/binding-values.js';
import type { WritingFunction } from '../core/json/written.js';
import type { BindingFunction, BindingNamespace, RunOptions } from '../core/runtime.js';
import type { Sdk } from '../prompt/sdk.js';
import type { Tool } from '../tools/define.js';
import type { CallLog, LoggedCall } from './call-log.js';
import type { Call } from './calls/call.js';
import { CallGroup } from './calls/group.js';
import { messageForModel } from './calls/result.js';
import type { GroupJournal } from './durable/group-journal.js';
import { adoptFiles } from './files.js';
import { lookupNamespace } from './lookup.js';
import { resourceFunctions } from './resources.js';
import type { Run } from './run.js';

/** A program's side of its tools: the namespaces that it calls, and the allowance that those calls spend. */
export class ProgramBindings {
  readonly group: CallGroup;
  readonly namespaces: BindingNamespace[];
  /** The runtime's number for the call that it is making now, if it says. */
  #callNumber: number | undefined;
  #allowance = Infinity;
  #attempts = 0;
  /** By the runtime's number. A settled call is known only by its entry in the log, which holds less. */
  readonly #open = new Map<number | undefined, Call>();
  readonly #settled = new Map<number | undefined, LoggedCall>();
  readonly #cancelled = new Set<number | undefined>();

  constructor(
    private readonly run: Run,
    private readonly log: CallLog,
    journal: GroupJournal | undefined,
  ) {
    const { caller, toolbox } = run;
    const tools = toolbox.visible(caller.agentId);
    const sdk = toolbox.sdkOf(tools, caller.agentId);
    const missing = journal?.missingTools(tools) ?? [];
    this.group = new CallGroup({
      caller,
      run,
      journal,
      outer: run.call,
      maxParallel: toolbox.config.maxParallelSubCalls,
      admits: (tool) => toolbox.admits(tool, caller.agentId),
      usage: (tool) => (tool.readsResources ? '' : sdk.usage(tool.name)),
    });
    caller.registries.add(toolbox.registry);
    const resources = resourceFunctions(
      () => toolbox.resourceReaders(caller.agentId),
      (reader, args) => this.#call(reader, args, undefined),
      () => this.#attempt(),
    );
    this.namespaces = [
      this.#toolsNamespace(missing.length > 0 ? [...tools, ...missing] : tools, sdk),
      lookupNamespace(sdk, () => this.#attempt(), resources),
    ];
  }

  /** What they need to hear from the runtime. */
  get observer(): RunOptions {
    return {
      calling: (callNumber) => {
        this.#callNumber = callNumber;
      },
      lenient: true,
      admitsFile: () => this.#admitsFile(),
      cancelled: (callNumber) => this.#cancel(callNumber),
      behind: (isBehind) => this.group.setPaused(isBehind),
      stopped: () => this.group.close(),
    };
  }

  /** With no deadline there is no allowance. */
  setAllowance(timeoutMs: number | null): void {
    const { maxSubCallsPerMinute } = this.run.toolbox.config;
    if (timeoutMs !== null) this.#allowance = Math.floor((timeoutMs * maxSubCallsPerMinute) / 60_000);
  }

  /** The program cancelled a call, which may have settled already. */
  #cancel(callNumber: number): void {
    const [call, entry] = [this.#open.get(callNumber), this.#settled.get(callNumber)];
    if (entry) entry.isCancelled = true;
    if (call === undefined) return;
    this.#cancelled.add(callNumber);
    this.group.withdraw(call);
  }

  /** Each file that the program attaches spends the allowance, as a call does. */
  #admitsFile(): boolean {
    try {
      return this.#attempt() > 0;
    } catch {
      return false;
    }
  }

  #toolsNamespace(tools: readonly Tool[], sdk: Sdk): BindingNamespace {
    const functions: Record<string, BindingFunction> = Object.create(null);
    for (const tool of tools) {
      const call: WritingFunction = (args, maxBytes) => this.#call(tool, args, this.#callNumber, false, maxBytes);
      call.writesJson = true;
      functions[tool.name] = call;
    }
    const isWhole = tools.length === sdk.schemas.length;
    const aliases = (isWhole ? undefined : sdk.renderer.aliases?.(Object.keys(functions))) ?? sdk.aliases;
    for (const [alias, name] of aliases) functions[alias] ??= functions[name] as BindingFunction;
    return {
      global: 'tools',
      functions,
      raw: (called, args) => {
        const name = aliases.get(called) ?? called;
        const tool = tools.find((each) => each.name === name) as Tool;
        if (tool.executeRaw) return this.#call(tool, args, this.#callNumber, true);
        this.#attempt();
        const message = `${tool.name} has no raw form: its ordinary result is whole. Call it without .raw.`;
        throw new BindingRejection(tool.name, message, { code: 'UNKNOWN_TOOL' });
      },
      errorClass: { name: 'ToolCallError', memberNameProperty: 'toolName' },
      usage: (name) => {
        this.#attempt();
        return sdk.usage(sdk.aliases.get(name) ?? name);
      },
    };
  }

  #call(tool: Tool, args: unknown, callNumber: number | undefined, isRaw = false, maxBytes?: number): Promise<unknown> {
    const id = `${this.run.callId}:ptc:${this.#attempt()}`;
    return new Promise((resolve, reject) => {
      const call = this.group.submit(
        tool,
        id,
        args,
        (outcome, settled) => {
          const { error, errorData: data, value } = outcome;
          const entry = this.log.record(settled, outcome);
          entry.isCancelled = this.#cancelled.delete(callNumber);
          this.#open.delete(callNumber);
          this.#settled.set(callNumber, entry);
          adoptFiles(this.log.files, settled);
          if (error === undefined) return resolve(value);
          const message = messageForModel(tool, error);
          reject(new BindingRejection(tool.name, message, { code: error.code, data }));
        },
        isRaw,
      );
      call.maxWrittenBytes = maxBytes;
      if (!call.isSettled) this.#open.set(callNumber, call);
    });
  }

  #attempt(): number {
    const allowance = this.#allowance;
    if (++this.#attempts <= allowance) return this.#attempts;
    const message =
      `run_code exceeded its limit of ${allowance} tool calls (${this.run.toolbox.config.maxSubCallsPerMinute} per minute of its timeout); call ${allowance + 1} was not dispatched.` +
      ' The program was ended. Look for an endless loop, or spread the work over several programs.';
    this.run.stop({ kind: 'allowance', message });
    throw new Error(message);
  }
}
