import type { AgentId } from '../core/agent-id.js';
import { isPlainObject } from '../core/json/value.js';
import { checkKeys } from '../core/options.js';
import { type PtcRuntime, SANDBOX_MODES, type SandboxMode, type SandboxPolicy } from '../core/runtime.js';
import type { RunStore } from '../core/store.js';
import type { Tools } from '../tools/registry.js';
import type { ToolScope } from '../tools/scope.js';
import type { Hooks } from './hooks.js';
import { checkStoreIsOutside } from './setting.js';

/** What an executor works with. */
export interface PtcContext extends Hooks {
  /** Runs the programs. Its `language` picks the renderer. */
  ptcRuntime: PtcRuntime;
  /** A list of tools, or a `ToolRegistry` for tools that change. */
  tools: Tools;
  /**
   * Gives an agent's scope whenever it is needed, so it must answer at once. It narrows the scope
   * that `ToolRegistry.setScope` gave. If it throws, nothing is called.
   */
  scope?(agent: AgentId | undefined): ToolScope | undefined;
  /**
   * Where programs start. It is also their workspace, unless `sandboxPolicy` names another.
   * By default they have none.
   */
  workingDirectory?:
    | string
    | { of(agent: AgentId | undefined): string | undefined | Promise<string | undefined> }['of'];
  /** The standing policy. Its mode defaults to the runtime's. */
  sandboxPolicy?: Partial<SandboxPolicy>;
  /** The widest sandbox that a program may ask `approve` for. By default it cannot ask. */
  maxSandboxMode?: SandboxMode;
  /** What `openStore` gives. With one, batches are durable: they can pause, and survive a restart. */
  store?: RunStore;
}

const FUNCTIONS = ['scope', 'policy', 'approve', 'outputPolicy', 'redactEvent'] as const;
const KEYS = [
  'ptcRuntime',
  'tools',
  'workingDirectory',
  'sandboxPolicy',
  'maxSandboxMode',
  'guards',
  'store',
  ...FUNCTIONS,
];

export function checkContext(ctx: PtcContext): void {
  if (typeof ctx?.ptcRuntime?.run !== 'function') {
    throw new TypeError('ctx.ptcRuntime is missing. Pass what `await createRuntime(...)` gives.');
  }
  const { guards = [], maxSandboxMode } = ctx;
  const faulty = FUNCTIONS.find((name) => ctx[name] !== undefined && typeof ctx[name] !== 'function');
  if (faulty) throw new TypeError(`ctx.${faulty} must be a function, or left out.`);
  if (!Array.isArray(guards) || guards.some((guard) => typeof guard !== 'function')) {
    throw new TypeError('ctx.guards must be a list of functions, or left out.');
  }
  if (ctx.store !== undefined && typeof ctx.store?.append !== 'function') {
    throw new TypeError('ctx.store must be what `await openStore(...)` gives, or left out.');
  }
  checkStoreIsOutside(ctx.store, ctx.sandboxPolicy?.workspaceRoot ?? ctx.workingDirectory);
  if (maxSandboxMode !== undefined) checkMode('ctx.maxSandboxMode', maxSandboxMode);
  // A misspelt hook would guard nothing. A framework's context may hold anything.
  if (isPlainObject(ctx)) checkKeys('ctx', ctx, KEYS);
}

export function checkMode(what: string, mode: SandboxMode): void {
  if (SANDBOX_MODES.includes(mode)) return;
  throw new TypeError(`${what} is ${JSON.stringify(mode)}. Pass one of ${SANDBOX_MODES.join(', ')}.`);
}
