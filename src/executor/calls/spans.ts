// A span for each call, by OpenTelemetry's GenAI conventions. A run's span is that of the call that holds its program.
import type { Context, Span } from '@opentelemetry/api';
import { packageVersion } from '../../core/package.js';
import { openTelemetry } from '../../core/tracing.js';
import type { Call } from './call.js';
import type { Outcome } from './outcome.js';

const open = new WeakMap<Call, { span: Span; context: Context }>();

/** Calls `work` with the call's span active, so that its hooks and its tool are inside that. */
export function inSpan<T>(call: Call, work: (call: Call) => T): T {
  const otel = openTelemetry();
  if (otel === undefined) return work(call);
  const { tool, group } = call;
  const parent = (group.run && open.get(group.run.call)?.context) ?? otel.context.active();
  const attributes = {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': tool.name,
    'gen_ai.tool.type': 'function',
    'gen_ai.tool.call.id': call.id,
    'gen_ai.conversation.id': group.caller.agent.name,
    'polyptc.run.id': group.run?.id,
  };
  const tracer = otel.trace.getTracer('polyptc', packageVersion());
  const span = tracer.startSpan(`execute_tool ${tool.name}`, { attributes }, parent);
  const context = otel.trace.setSpan(parent, span);
  open.set(call, { span, context });
  return otel.context.with(context, () => work(call));
}

/** An error's message may quote arguments or results, so only its code is recorded. */
export function endSpan(call: Call, { error }: Outcome): void {
  const otel = openTelemetry();
  const span = otel && open.get(call)?.span;
  if (!otel || !span) return;
  const run = call.programs[0];
  if (run) {
    span.setAttributes({
      'polyptc.run.id': run.id,
      'polyptc.run.language': run.toolbox.ctx.ptcRuntime.language,
      'polyptc.run.calls': run.summary?.calls.length,
    });
  }
  if (call.group.caller.pass?.isAbandoned) span.setAttribute('polyptc.paused', true);
  else if (error) {
    span.setAttributes({ 'error.type': error.code, 'polyptc.run.failure': run?.summary?.failure?.kind });
    span.setStatus({ code: otel.SpanStatusCode.ERROR });
  }
  span.end();
}
