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

/** Gets the one argument of a call. It may return any lossless JSON, with `ToolImage`s inside. */
// biome-ignore lint/suspicious/noExplicitAny: a host function names its own argument type
export type BindingFunction = (argument: any) => unknown;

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
  /** Three independent reports, not proof. `denied`: the program failed on a refusal. */
  sandbox?: { mode: SandboxMode; denied: boolean; enforcement?: Enforcement };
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
  run(spec: PtcRunSpec): Promise<PtcRunResult>;
  /** Ends the owner's run, and resolves when its environment is gone. */
  release(owner: object): Promise<void>;
  /** Once, before the first run: a program that runs ahead of each new environment's first. */
  registerEnvironmentInitializer(program: string): void;
  /** Ends active runs, and resolves when their processes are gone. */
  dispose(): Promise<void>;
}
