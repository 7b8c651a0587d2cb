import type { Content } from './content.js';
import type { JsonValue } from './json/value.js';
import type { ErrorClass } from './protocol/messages.js';
import type { SurveyedCall } from './protocol/survey.js';

export const SANDBOX_MODES = ['read-only', 'workspace-write', 'danger-full-access'] as const;
/** What a program may write: only its scratch folder, its workspace too, or anything that the host may. */
export type SandboxMode = (typeof SANDBOX_MODES)[number];
/** `full`: the kernel confines the program. `partial`: some of the confinement is weaker, or missing. */
export type Enforcement = 'full' | 'partial';

/** What one run may reach. */
export interface SandboxPolicy {
  /** What the program may write. */
  mode: SandboxMode;
  /**
   * The folder that the program may read, and with `workspace-write` change.
   * @default the request's `cwd`
   */
  workspaceRoot?: string;
  /**
   * Whether the program may open sockets. With `danger-full-access` it always may.
   * @default false
   */
  network?: boolean;
}

/**
 * Gets the one argument of a call, in the async context of `run`.
 * It may return any lossless JSON, with `ToolImage`s inside.
 */
// biome-ignore lint/suspicious/noExplicitAny: a host function names its own argument type
export type BindingFunction = (argument: any) => unknown;

/** Host functions that a program sees as the members of one global. */
export interface BindingNamespace {
  /** The global's name, such as `tools`. */
  global: string;
  /** By the name that the program calls. Any string is a name. */
  functions: Readonly<Record<string, BindingFunction>>;
  /** Answers `global.name.raw(argument)`, for any of the functions. Without it, such a call is rejected. */
  raw?(name: string, argument: unknown): unknown;
  /** A rejected call raises an instance of this class. */
  errorClass?: ErrorClass;
  /** How a function is called. It is added to the error of a call with several arguments. */
  usage?(name: string): string;
}

/** One program to run, and what it may use. */
export interface PtcRunRequest {
  /** Source in the runtime's language. Top-level `await` and `return` work. */
  program: string;
  /** The host functions that the program may call. */
  bindings: readonly BindingNamespace[];
  /**
   * The program's working directory.
   * @default the policy's `workspaceRoot`, or else a scratch folder
   */
  cwd?: string;
  /**
   * The deadline, from when the program has a worker. `null` means none.
   * @default the runtime's `timeoutMs`
   */
  timeoutMs?: number | null;
  /**
   * What the program may reach.
   * @default the runtime's `sandboxMode`, with no network
   */
  sandboxPolicy?: SandboxPolicy;
  /** With `retainState`, runs that pass the same object share one environment. Owners take turns at admission. */
  stateOwner?: object;
  /** Cancels the run, whether it is waiting or running. */
  signal?: AbortSignal;
}

/** A request with every default applied. Only `resolve` makes one. */
export interface PtcRunSpec extends Readonly<PtcRunRequest> {
  readonly timeoutMs: number | null;
}

/** Why a run failed. docs/runtime.md describes each. */
export type FailureKind =
  | 'exception'
  | 'timeout'
  | 'abort'
  | 'worker-exit'
  | 'invalid-output'
  | 'output-limit'
  | 'protocol'
  | 'sandbox-unavailable';

/** Why a run gave no value. */
export interface RunFailure {
  kind: FailureKind;
  /** Written for the model that wrote the program. */
  message: string;
}

/** What a program passed to `attach`. */
export interface AttachedFile {
  /** As the program gave it, so it is not safe to save under. */
  name: string;
  data: Uint8Array;
}

/** How a run ended. A run that failed keeps its output. */
export interface PtcRunResult {
  /** What the program returned. */
  value?: JsonValue;
  /** The text of `output`, as lines without their line ends. */
  logs: string[];
  /** Text and images, in the order in which they were shown. */
  output: Content[];
  /** The text in `output` that is the runtime's own, and not the program's. */
  notes?: string[];
  /** Absent if it attached none. */
  files?: AttachedFile[];
  /** Absent if the program succeeded. */
  error?: RunFailure;
  /** Set if `check` refused the program, so that none of it ran. */
  refused?: true;
  /** `cleared` if the owner lost variables, in this run or since its last. Absent for a run without retained state. */
  state?: 'kept' | 'cleared';
  /** Three independent reports, not proof. `denied`: the program failed on a refusal. */
  sandbox?: { mode: SandboxMode; denied: boolean; enforcement?: Enforcement };
}

/** What the caller can ask of a program while it runs. */
export interface RunControl {
  /**
   * Says that every open call waits for a person. Until the returned function is called, the
   * deadline counts only the time in which the program computes.
   */
  holdClock(): () => void;
  /**
   * Resolves when the program has taken in every reply sent so far and can do nothing more until a
   * reply or a timer comes. Each call that it made until then has reached its binding. It also
   * resolves when the run stops.
   */
  idle(): Promise<void>;
  /** How much of its deadline the program has used. A durable run sets that to what its earlier passes used. */
  spentMs(): number;
  setSpentMs(ms: number): void;
}

/** Hears what happens inside a run, in the async context of `run`. A runtime may leave any of it unsaid. */
export interface RunObserver {
  /** The program has a worker, and its deadline counts from now. It comes before any call. */
  started?(control: RunControl): void;
  /** Text as it is printed, in whole characters. The result's `output` holds it too. */
  output?(text: string): void;
  /** A binding is about to be called. Calls are numbered from 1 in each run. */
  calling?(callNumber: number): void;
  /** The program cancelled this call, and will not read its reply. The call may have settled already. */
  cancelled?(callNumber: number): void;
  /**
   * Whether the program has fallen behind in reading its results. An observer with this method gets
   * every call at once, and is to start no new work while it has. Without it, the runtime holds calls back.
   */
  behind?(isBehind: boolean): void;
  /** The program has ended or is being ended, and no binding is called from now on. */
  stopped?(): void;
}

/** What lets a program take the same path twice: the same clock, random numbers and timers. */
export interface Recording {
  /** Its random numbers are drawn from this. */
  seed: string;
  /** What `append` was given in earlier passes. */
  chunks: readonly string[];
  /** How many replies those passes got. They must be given again in the same sequence. */
  replies: number;
  /** Gets each new chunk, ahead of any call that depends on it. */
  append(chunk: string): void;
  /** Hears, ahead of any call, that a file which earlier passes read has changed. The run must then be stopped. */
  outdated(): void;
  /** Gets a text that is the same whenever the program leaves the same variables. It is empty if they cannot be compared. */
  fingerprint(text: string): void;
}

/** The second argument of `run`. A runtime may ignore any of it. */
export interface RunOptions extends RunObserver {
  /**
   * Relaxes the JSON boundary, as an executor does. Bytes and images cross both ways, a returned value that is
   * not JSON is shown, and output past the limit keeps its head and its tail.
   * @default false
   */
  lenient?: boolean;
  /** Stands for one agent. Its runs may share a process, where none can see what another did. Other runs never do. */
  agent?: object;
  /** Records the run, after replaying what is recorded already. */
  recording?: Recording;
  /** Asked of each file that the program attaches, as it arrives. With `false`, the file is dropped. */
  admitsFile?(): boolean;
  /**
   * With this, a program with a mistake that it does not guard is refused before it runs. The runtime judges names,
   * and asks this about each call that the program does not guard. A returned text says why the call would fail.
   */
  check?(call: SurveyedCall): string | undefined | Promise<string | undefined>;
}

/** Runs programs against host functions. It knows nothing of tools. */
export interface PtcRuntime extends AsyncDisposable {
  /** The language of its programs, which picks the prompt's renderer. */
  readonly language: string;
  /** What runs them, such as `cpython`. */
  readonly backend: string;
  /** What the program runs in. It is a description, not a security claim. */
  readonly isolation: string;
  /** `repl` if a program's top-level names outlive it. */
  readonly programFormat: 'function-body' | 'repl';
  /** Whether runs with the same `stateOwner` share their variables. */
  readonly retainsState: boolean;
  /** Absent where a request cannot set its own deadline. */
  readonly timeout?: { readonly defaultMs: number; readonly maxMs: number };
  /** Absent where the runtime has no sandbox. */
  readonly sandboxMode?: SandboxMode;
  /** What programs may count on beside the standard library. */
  readonly packages?: readonly string[];
  /** The rules of syntax and state, for the model. */
  readonly executionInstructions: string;
  /** Applies defaults and caps. Throws on anything unsupported. */
  resolve(request: PtcRunRequest): PtcRunSpec;
  /** A failed program is a result. Only an unresolved spec or a disposed runtime rejects. */
  run(spec: PtcRunSpec, options?: RunOptions): Promise<PtcRunResult>;
  /** Ends the owner's run, and resolves when its environment is gone. */
  release(owner: object): Promise<void>;
  /** Whether the owner's environment is there, with its variables. */
  holdsState?(owner: object): boolean;
  /** Once, before the first run: a program that runs ahead of each new environment's first. */
  registerEnvironmentInitializer(program: string): void;
  /** Ends active runs, and resolves when their processes are gone. */
  dispose(): Promise<void>;
}
