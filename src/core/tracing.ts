// OpenTelemetry, and W3C trace context as MCP carries it. Nothing is loaded until the host has registered an SDK.
import type * as OpenTelemetry from '@opentelemetry/api';
import { enclosing, within } from './async-context.js';
import { lazyRequire } from './package.js';

// Every copy of the API keeps the registered provider here.
const REGISTRY = Symbol.for('opentelemetry.js.api.1');
const TRACEPARENT = /^[\da-f]{2}-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/;

let api: typeof OpenTelemetry | undefined;

/** Baggage is left out, since it may hold what another party's server should not see. */
export class TraceContext {
  constructor(
    readonly traceparent: string,
    readonly tracestate?: string,
  ) {}
}

/** The API, if an SDK would record what it is told. */
export function openTelemetry(): typeof OpenTelemetry | undefined {
  if ((globalThis as { [REGISTRY]?: { trace?: unknown } })[REGISTRY]?.trace === undefined) return undefined;
  api ??= lazyRequire('@opentelemetry/api') as typeof OpenTelemetry;
  return api;
}

/** Calls `work` as a part of the trace that a client named, if it named one. */
export function inTrace<T>(carrier: Record<string, unknown> | undefined, work: () => T): T {
  const parent = read(carrier);
  if (parent === undefined) return work();
  const otel = openTelemetry();
  if (otel === undefined) return within(parent, work);
  return otel.context.with(otel.propagation.extract(otel.context.active(), parent), work);
}

/** What to add to the parameters of an MCP request. With no SDK here, a client's own context is passed on. */
export function traceMeta(): { _meta?: { traceparent: string; tracestate?: string } } {
  const otel = openTelemetry();
  const carrier = {};
  otel?.propagation.inject(otel.context.active(), carrier);
  const current = read(carrier) ?? enclosing(TraceContext).at(-1);
  return current ? { _meta: { ...current } } : {};
}

function read({ traceparent, tracestate }: Record<string, unknown> = {}): TraceContext | undefined {
  if (typeof traceparent !== 'string' || !TRACEPARENT.test(traceparent)) return undefined;
  return new TraceContext(traceparent, typeof tracestate === 'string' ? tracestate : undefined);
}
