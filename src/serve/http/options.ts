import * as z from 'zod';
import { parseOptions } from '../../core/options.js';
import type { RunStore } from '../../core/store.js';
import type { PtcConfig, PtcContext, ToolScope } from '../../index.js';

/** Who sent a request. Tools and hooks get a copy of it as their `locals`, so it may hold the user's credentials too. */
export interface Identity {
  /** Owns the runs, files and variables. No other tenant can reach them. */
  tenant: string;
  [more: string]: unknown;
}

/** One request. It holds no token, program, argument or result. */
export interface LogEntry {
  time: string;
  level: 'info' | 'error';
  status: number;
  durationMs: number;
  /** MCP's method, or else HTTP's. */
  method: string;
  tenant?: string;
  /** How a tool call ended: `done`, `failed`, `paused` or `refused`. */
  outcome?: string;
  /** The cause of a fault on our side. */
  error?: string;
}

export interface ServiceLimits {
  /**
   * How many runs this process takes at once. One more gets 503. A paused run does not count.
   * @default 128
   */
  maxRuns?: number;
  /**
   * How many of them may be one tenant's. One more gets 429.
   * @default 32
   */
  maxTenantRuns?: number;
  /**
   * How much a tenant may have stored, through all replicas, within `keepMs`. Past it, a new run gets 429.
   * @default 1_073_741_824
   */
  maxTenantBytes?: number;
  /**
   * A longer request gets 413.
   * @default 4_194_304
   */
  maxBodyBytes?: number;
  /**
   * How long `close` lets runs go on before it hands them over.
   * @default 20_000
   */
  drainMs?: number;
}

/** What an executor takes, and what a service adds. Without an `approve` hook, the client's user is asked. */
export interface McpHandlerOptions extends Omit<PtcContext, 'scope' | 'workingDirectory'>, ServiceLimits {
  /** Replicas share nothing else. */
  store: RunStore;
  /** Gives the tenant, or an identity. With nothing, the request gets 401. If it throws, the request gets 503. */
  authenticate(request: Request): Identity | string | undefined | PromiseLike<Identity | string | undefined>;
  /** Which tools a tenant has. It must answer at once. */
  scope?(tenant: string): ToolScope | undefined;
  /** Where programs start, and what they may read. Tenants share a folder unless a function gives each its own. */
  workingDirectory?: string | ((tenant: string) => string | undefined | Promise<string | undefined>);
  /** The endpoint's address as clients know it. Links to files start with it. By default, each request's own. */
  url?: string;
  /** The names that `Host` and `Origin` may have, beside loopback's and that of `url`. */
  allowedHosts?: readonly string[];
  /** Hears of each request. By default, faults on our side go to standard error. */
  log?(entry: LogEntry): void;
  /** The executor's. */
  config?: PtcConfig;
}

export const MAX_BODY_BYTES = 4 * 2 ** 20;

const schema = z.strictObject({
  maxRuns: z.int().positive().default(128),
  maxTenantRuns: z.int().positive().default(32),
  maxTenantBytes: z
    .int()
    .positive()
    .default(2 ** 30),
  maxBodyBytes: z.int().positive().default(MAX_BODY_BYTES),
  drainMs: z.int32().nonnegative().default(20_000),
  url: z.url({ protocol: /^https?$/ }).optional(),
  allowedHosts: z.array(z.string()).default([]),
});

export type Settings = z.output<typeof schema>;

/** Parts the service's own settings from what is for its executor. */
export function readOptions(options: McpHandlerOptions) {
  const { authenticate, log = logFaults, config, ...rest } = options;
  if (typeof authenticate !== 'function') {
    throw new TypeError('createMcpHandler needs authenticate: a function from a request to its tenant.');
  }
  if (typeof rest.store?.append !== 'function') {
    throw new TypeError("createMcpHandler needs a store. Give it `store: await openStore('runs.db')`.");
  }
  const part = (isOwn: boolean) =>
    Object.fromEntries(Object.entries(rest).filter(([key]) => key in schema.shape === isOwn));
  const settings: Settings = parseOptions('createMcpHandler options', schema, part(true));
  return { authenticate, log, config, settings, ctx: part(false) as Omit<typeof rest, keyof Settings> };
}

function logFaults(entry: LogEntry): void {
  if (entry.level === 'error') console.error(JSON.stringify(entry));
}
