import type { RunStore } from '../../core/store.js';
import { type PtcContext, PtcExecutor, ToolRegistry } from '../../index.js';
import { CANNOT_ASK } from '../cannot-ask.js';
import type { LateSources } from '../server.js';
import { tenantOf } from './agents.js';
import { type Identity, type McpHandlerOptions, readOptions, type Settings } from './options.js';
import { sharedSecret } from './seals.js';
import { Traffic } from './traffic.js';
import { Usage } from './usage.js';

/** What all the requests to one handler share. */
export interface Service extends Required<Pick<McpHandlerOptions, 'authenticate' | 'log'>> {
  settings: Settings;
  executor: PtcExecutor;
  store: RunStore;
  traffic: Traffic;
  usage: Usage;
  secret(): Promise<Uint8Array>;
  /** Hides the credentials of the tools' sources. */
  mask(text: string): string;
  /** The `locals` of the requests whose client can put a question to its user. */
  askers: WeakSet<Identity>;
  /** The longest that a batch is stored, from its last pass. */
  lifetimeMs: number;
  retainsState: boolean;
  /** Whether a program by itself can change and reach nothing. */
  sealed: boolean;
  sources: LateSources | undefined;
}

const WEEK_MS = 7 * 24 * 3_600_000;

export function createService(options: McpHandlerOptions, sources: LateSources | undefined): Service {
  const { ctx, config, settings, authenticate, log } = readOptions(options);
  const { store, tools, ptcRuntime, sandboxPolicy, scope, workingDirectory, approve = () => 'pause' } = ctx;
  const { keepMs = WEEK_MS, pauseTimeoutMs = WEEK_MS } = config ?? {};
  const usage = new Usage(store, keepMs);
  const askers = new WeakSet<Identity>();
  const forTenants: Partial<PtcContext> = {
    store: usage.store,
    scope: scope && ((agent) => scope(tenantOf(agent))),
    workingDirectory:
      typeof workingDirectory === 'function' ? (agent) => workingDirectory(tenantOf(agent)) : workingDirectory,
    async approve(request) {
      const answer = await approve(request);
      return answer === 'pause' && !askers.has(request.locals as Identity) ? CANNOT_ASK : answer;
    },
  };
  return {
    executor: new PtcExecutor({ ...ctx, ...forTenants } as PtcContext, config),
    traffic: new Traffic(settings),
    secret: sharedSecret(store),
    mask: (text) => (tools instanceof ToolRegistry ? tools.mask(text) : text),
    lifetimeMs: keepMs + pauseTimeoutMs,
    retainsState: ptcRuntime.retainsState === true,
    sealed:
      (sandboxPolicy?.mode ?? ptcRuntime.sandboxMode) === 'read-only' && !sandboxPolicy?.network && !ctx.maxSandboxMode,
    ...{ settings, store, usage, askers, authenticate, log, sources },
  };
}
