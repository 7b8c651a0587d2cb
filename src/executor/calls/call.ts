import { setMaxListeners } from 'node:events';
import type { AgentId } from '../../core/agent-id.js';
import { enclosing } from '../../core/async-context.js';
import { checkJson } from '../../core/json/check.js';
import { isAttachment } from '../../core/json/pack.js';
import { deepFreeze, mapLeaves } from '../../core/json/value.js';
import { mayHaveEffects, type Tool, type ToolContext } from '../../tools/define.js';
import type { ToolRegistry } from '../../tools/registry.js';
import type { AdditionalContext } from '../../types.js';
import type { Agent } from '../agent.js';
import type { LoggedCall } from '../call-log.js';
import type { Config } from '../config.js';
import type { Pass } from '../durable/pass.js';
import type { Events } from '../events.js';
import type { Hooks, ToolCall } from '../hooks.js';
import type { CallResult, CallStatus, RunFile } from '../results.js';
import type { Run } from '../run.js';
import type { CallGroup } from './group.js';
import { toContent } from './outcome.js';
import { waitForPerson } from './person.js';
import { withoutAttachments } from './snapshot.js';

/** Who made an `execute`, and under which rules. Calls at any depth inherit it. */
export interface Caller {
  agentId: AgentId | undefined;
  agent: Agent;
  locals: unknown;
  /** A program tool puts its own ahead of the executor's. */
  hooks: readonly Hooks[];
  events: Events;
  config: Config;
  /** Those that its programs have used. Their sources' credentials are masked in all that it is shown. */
  registries: Set<ToolRegistry>;
  /** Whether its programs need not wait for the agent's others, unless they share variables. */
  sideBySide?: boolean;
  /** Unique to the batch, and the same in each of its passes. */
  nonce: string;
  /** Set for a durable batch. */
  pass?: Pass;
}

/** One call of a tool, by the model or by a program. */
export class Call {
  /** Lossless JSON, frozen, that nobody else holds. */
  readonly args: unknown;
  /** The same with its bytes and images, each of which is a short text in `args`. */
  readonly given: unknown;
  readonly argsBytes: number;
  readonly hasBigNumbers: boolean;
  effects: LoggedCall['effects'];
  /** How far its tool got, which is what a retry needs to know. */
  status: CallStatus = 'never-started';
  startedAt: number | undefined;
  isSettled = false;
  /** Whether it was put to policy while it was queued. */
  isPreviewed = false;
  /** Once set, its tool will not start. */
  isStopped = false;
  /** Whether its tool called `concludeTurn`. */
  concludes = false;
  /** Whether it ended the model's turn: by that and succeeding, or through a call of one of its programs. */
  concluded = false;
  /** What it deferred, and what its programs' calls did. */
  readonly contexts: AdditionalContext[] = [];
  /** What its tool added to what the model reads of the program. */
  notes: string[] | undefined;
  /** Whether an output policy changed or withheld its result. */
  isRedacted = false;
  /** Set if its runtime takes the result as JSON text, of up to this size. */
  maxWrittenBytes: number | undefined;
  /** How many approvals it waits for, those inside its programs included. */
  approvals = 0;
  /** The programs that its tool ran. */
  readonly programs: Run[] = [];
  /** For a call that ended in an earlier pass: the logs of its programs, and its result. */
  recordedLog: LoggedCall[] | undefined;
  recordedFiles: RunFile[] | undefined;
  recordedResult: CallResult | undefined;
  #parsed: unknown;
  #abort: AbortController | undefined;
  #isAborted = false;

  constructor(
    readonly group: CallGroup,
    readonly tool: Tool,
    readonly id: string,
    /** Its position among its group's calls. */
    readonly index: number,
    args: unknown,
    /** Whether the program called `tools.name.raw(...)`. */
    readonly isRaw: boolean,
  ) {
    const { hasBigNumbers, minBytes, attachments } = checkJson(args, { isAttachment });
    this.given = args;
    this.args = deepFreeze(attachments.length === 0 ? args : withoutAttachments(args));
    this.argsBytes = minBytes;
    this.hasBigNumbers = hasBigNumbers;
    this.effects = tool.hasEffects ? 'declared' : mayHaveEffects(tool) ? 'possible' : 'none';
  }

  /** The validated arguments, as hooks see them. They are frozen on first use, since most calls have no hook. */
  get parsed(): unknown {
    return deepFreeze(this.#parsed);
  }

  accept(parsed: unknown): void {
    this.#parsed = parsed;
  }

  /** A copy of the validated arguments, which the tool may change without anyone else seeing it. */
  argumentsForTool(): unknown {
    return mapLeaves(this.#parsed, (leaf) => (leaf?.constructor === Date ? new Date(leaf as Date) : leaf));
  }

  /** Its position in its batch. A file goes by its name, so that no other file can get the decision on it. */
  get path(): string {
    const { run, owner } = this.group;
    return `${run?.path ?? ''}-${owner.isForFiles ? `file-${(this.args as { name: string }).name}` : this.index}`;
  }

  /** Unique, and the same in each pass. */
  get key(): string {
    return this.group.caller.nonce + this.path;
  }

  get isAborted(): boolean {
    return this.#isAborted;
  }

  /** Made on first use, since most tools never look at it. */
  get signal(): AbortSignal {
    if (this.#abort === undefined) {
      this.#abort = new AbortController();
      // With 0 for no limit, getMaxListeners throws on Node 20, and so does the fetch of undici.
      setMaxListeners(Infinity, this.#abort.signal);
      if (this.#isAborted) this.#abort.abort();
    }
    return this.#abort.signal;
  }

  /** Keeps its tool from starting. A started one is aborted, unless it may have effects, which are better finished. */
  stop(): void {
    this.isStopped = true;
    if (this.status === 'never-started' || !mayHaveEffects(this.tool)) this.abort();
  }

  abort(): void {
    this.isStopped = this.#isAborted = true;
    this.#abort?.abort();
  }

  note(text: string): void {
    const notes = this.group.run?.notes;
    this.notes ??= [];
    this.notes.push(text);
    if (!notes?.includes(text)) notes?.push(text);
  }

  forTool(): ToolContext {
    return new Context(this);
  }

  forHooks(): ToolCall {
    const { caller, run } = this.group;
    const signal = (): AbortSignal => this.signal;
    return Object.freeze({
      callId: this.id,
      parentCallId: run?.callId,
      name: this.tool.name,
      arguments: this.parsed,
      agent: caller.agentId,
      locals: caller.locals,
      get signal() {
        return signal();
      },
    });
  }
}

class Context implements ToolContext {
  /** An own property, so that a copy of the context has it too. */
  static readonly #signal = {
    enumerable: true,
    get(this: Context): AbortSignal {
      return this.#call.signal;
    },
  };

  declare readonly signal: AbortSignal;
  readonly callId: string;
  readonly agent: AgentId | undefined;
  readonly locals: unknown;
  readonly idempotencyKey: string;
  readonly #call: Call;

  constructor(call: Call) {
    this.#call = call;
    this.callId = call.id;
    this.idempotencyKey = call.key;
    this.agent = call.group.caller.agentId;
    this.locals = call.group.caller.locals;
    Object.defineProperty(this, 'signal', Context.#signal);
  }

  readonly deferContext: ToolContext['deferContext'] = (content) =>
    this.#call.group.defer(this.#call, { source: 'tool', toolName: this.#call.tool.name, content: toContent(content) });

  readonly concludeTurn = (): void => {
    this.#call.concludes = true;
  };

  readonly note = (text: string): void => {
    if (this.#call.group.run) this.#call.note(text);
    else this.deferContext(text);
  };

  readonly waitForPerson: ToolContext['waitForPerson'] = (ask) => waitForPerson(this.#call, ask);

  static callOf(context: ToolContext): Call | undefined {
    return #call in context ? context.#call : undefined;
  }
}

/** The unsettled call that a tool's context belongs to, or else the one whose tool led to the calling code. */
export function currentCall(context?: ToolContext): Call | undefined {
  const call = (context && Context.callOf(context)) ?? enclosing(Call).at(-1);
  return call?.isSettled ? undefined : call;
}
