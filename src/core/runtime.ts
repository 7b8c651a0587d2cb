import type { Content } from './content.js';
import type { JsonValue } from './json/value.js';
import type { ErrorClass } from './protocol/messages.js';

export const SANDBOX_MODES = ['read-only', 'workspace-write', 'danger-full-access'] as const;
export type SandboxMode = (typeof SANDBOX_MODES)[number];
export type Enforcement = 'full' | 'partial';

export interface SandboxPolicy {
  mode: SandboxMode;
  /** Defaults to the request's `cwd`. */
  workspaceRoot?: string;
  network?: boolean;
}

/**
 * Gets the one argument of a call, and the number by which a `RunObserver` hears of that call.
 * It may return any lossless JSON, with `ToolImage`s inside.
 */
// biome-ignore lint/suspicious/noExplicitAny: a host function names its own argument type
export type BindingFunction = (argument: any, callNumber?: number) => unknown;

export interface BindingNamespace {
  global: string;
  functions: Readonly<Record<string, BindingFunction>>;
  /** A rejected call raises an instance of this class. */
  errorClass?: ErrorClass;
  /** How a function is called. It is added to the error of a call with several arguments. */
  usage?(name: string): string;
}

export interface PtcRunRequest {
  program: string;
  bindings: readonly BindingNamespace[];
  cwd?: string;
  /** `null`: no deadline. */
  timeoutMs?: number | null;
  sandboxPolicy?: SandboxPolicy;
  /** With `retainState`, runs that pass the same object share one environment. */
  stateOwner?: object;
  signal?: AbortSignal;
}

/** A request with every default applied. Only `resolve` makes one. */
export interface PtcRunSpec extends Readonly<PtcRunRequest> {
  readonly timeoutMs: number | null;
}

export type FailureKind =
  | 'exception'
  | 'timeout'
  | 'abort'
  | 'worker-exit'
  | 'invalid-output'
  | 'output-limit'
  | 'protocol'
  | 'sandbox-unavailable';

export interface RunFailure {
  kind: FailureKind;
  message: string;
}

export interface PtcRunResult {
  /** What the program returned. */
  value?: JsonValue;
  /** The text of `output`, as lines without their line ends. */
  logs: string[];
  output: Content[];
  /** The text in `output` that is the runtime's own, and not the program's. */
  notes?: string[];
  error?: RunFailure;
  /** What became of the owner's variables. Absent for a run without retained state. */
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
}

/** Hears what happens inside a run, in the async context of `run`. A runtime may leave any of it unsaid. */
export interface RunObserver {
  /** The program has a worker, and its deadline counts from now. It comes before any call. */
  started?(control: RunControl): void;
  /** Text as it is printed, in whole characters. The result's `output` holds it too. */
  output?(text: string): void;
  /** The program cancelled this call, and will not read its reply. The call may have settled already. */
  cancelled?(callNumber: number): void;
  /** The program has ended or is being ended, and no binding is called from now on. */
  stopped?(): void;
}

export interface PtcRuntime extends AsyncDisposable {
  readonly language: string;
  readonly backend: string;
  /** What the program runs in. It is a description, not a security claim. */
  readonly isolation: string;
  readonly programFormat: 'function-body' | 'repl';
  readonly retainsState: boolean;
  /** Absent where a request cannot set its own deadline. */
  readonly timeout?: { readonly defaultMs: number; readonly maxMs: number };
  /** Absent where the runtime has no sandbox. */
  readonly sandboxMode?: SandboxMode;
  /** The rules of syntax and state, for the model. */
  readonly executionInstructions: string;
  /** Applies defaults and caps. Throws on anything unsupported. */
  resolve(request: PtcRunRequest): PtcRunSpec;
  /** A failed program is a result. Only an unresolved spec or a disposed runtime rejects. */
  run(spec: PtcRunSpec, observer?: RunObserver): Promise<PtcRunResult>;
  /** Ends the owner's run, and resolves when its environment is gone. */
  release(owner: object): Promise<void>;
  /** Once, before the first run: a program that runs ahead of each new environment's first. */
  registerEnvironmentInitializer(program: string): void;
  /** Ends active runs, and resolves when their processes are gone. */
  dispose(): Promise<void>;
}
