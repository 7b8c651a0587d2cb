import { context, propagation, SpanStatusCode, trace } from '@opentelemetry/api';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { languages, sharedRuntime } from '../support/backends.js';
import { harness, readTool, tool } from '../support/executor.js';
import { connected, httpServer, text } from '../support/mcp.js';
import { service } from '../support/service.js';
import { refunds, replica } from '../support/stores.js';

const { runtime } = await sharedRuntime(languages[0]);
const exporter = new InMemorySpanExporter();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
beforeEach(() => exporter.reset());
afterAll(() => {
  for (const api of [trace, context, propagation]) api.disable();
});

const under = (name, work) => trace.getTracer('host').startActiveSpan(name, (span) => work().finally(() => span.end()));
const named = (name) => exporter.getFinishedSpans().filter((span) => span.name === name);
const parentOf = ({ parentSpanContext }) =>
  exporter.getFinishedSpans().find((span) => span.spanContext().spanId === parentSpanContext?.spanId)?.name;

test("runs and calls are spans under the caller's, with no argument, result or message", async () => {
  const tools = [
    readTool('look', () => under('query', async () => 'SECRET result')),
    tool('fail', () => Promise.reject(new Error('SECRET message'))),
  ];
  const { run } = harness(runtime, tools);
  await under('request', () => run('await asyncio.gather(tools.look(q="SECRET"), tools.look(), tools.fail())'));

  const spans = exporter.getFinishedSpans();
  expect(spans.map((span) => `${parentOf(span)} > ${span.name}`).sort()).toEqual([
    'execute_tool look > query',
    'execute_tool look > query',
    'execute_tool run_code > execute_tool fail',
    'execute_tool run_code > execute_tool look',
    'execute_tool run_code > execute_tool look',
    'request > execute_tool run_code',
    'undefined > request',
  ]);
  expect(named('execute_tool fail')[0]).toMatchObject({
    status: { code: SpanStatusCode.ERROR },
    attributes: { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'fail', 'error.type': 'TOOL_FAILED' },
  });
  expect(named('execute_tool run_code')[0].attributes['polyptc.run.failure']).toBe('exception');
  expect(JSON.stringify(spans.map(({ attributes, events, status }) => [attributes, events, status]))).not.toContain(
    'SECRET',
  );
});

test('a pause is no error, its passes share a run id, and a replayed call has no second span', async () => {
  const { run, resume } = await replica(':memory:', runtime, [refunds().refund, readTool('look', () => 1)]);
  await resume(await run('await tools.look()\nawait tools.refund()'));
  const [first, second] = named('execute_tool run_code');
  expect([first.attributes['polyptc.paused'], first.status.code]).toEqual([true, SpanStatusCode.UNSET]);
  expect(second.attributes['polyptc.run.id']).toBe(first.attributes['polyptc.run.id']);
  expect(named('execute_tool look')).toHaveLength(1);
});

test("an MCP server is told its call's span", async () => {
  const { url } = await httpServer({ 'tools/call': ({ _meta }) => ({ content: [text(_meta.traceparent)] }) });
  const { run } = await connected(runtime, { web: { url } });
  const result = await run('print(await tools.web__reply())');
  const { traceId, spanId } = named('execute_tool web__reply')[0].spanContext();
  expect(result.text).toBe(`00-${traceId}-${spanId}-01`);
});

test("a client's trace goes through our server to the one behind it", async () => {
  const { url } = await httpServer({ 'tools/call': ({ _meta }) => ({ content: [text(_meta.traceparent)] }) });
  const { run } = await service(':memory:', runtime, (await connected(runtime, { web: { url } })).mcp.tools);
  const [traceId, spanId] = ['a'.repeat(32), 'b'.repeat(16)];
  const result = await run('print(await tools.web__reply())', {
    params: { _meta: { traceparent: `00-${traceId}-${spanId}-01` } },
  });
  expect(named('execute_tool run_code')[0].parentSpanContext).toMatchObject({ traceId, spanId });
  expect(result.text).toBe(`00-${traceId}-${named('execute_tool web__reply')[0].spanContext().spanId}-01`);
});
