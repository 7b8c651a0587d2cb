// A tool call is a durable batch of one call.
import { createHash } from 'node:crypto';
import {
  type CallToolRequestParams,
  type CallToolResult,
  type InputRequiredResult,
  ProtocolError,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { ignore, onAbort, untilAborted } from '../../core/async.js';
import { inTrace } from '../../core/tracing.js';
import type { BatchResult, ResumeRequest } from '../../index.js';
import { CANNOT_ASK } from '../cannot-ask.js';
import { approvalForm, reportCalls, toApproval } from '../client-hooks.js';
import { Conversation } from '../conversation.js';
import { park, unpark } from '../parking.js';
import { agentOf } from './agents.js';
import type { Exchange } from './exchange.js';
import { linkTo } from './files.js';
import { askForInput } from './pauses.js';
import type { Plan } from './plan.js';
import { invalidParams, toRefusal } from './refusal.js';
import { allowCancelling, askInStream } from './sessions.js';

type Round = ServerContext['mcpReq'];
type Result = CallToolResult | InputRequiredResult;

const NO_CONVERSATION =
  'Error: there is no such conversation. Pass a handle exactly as a result gave it, or leave it out.';
const text = (value: string) => ({ type: 'text', text: value }) as const;

export function serveCall(
  exchange: Exchange,
  server: Server,
  params: CallToolRequestParams,
  round: Round,
): Promise<Result> {
  const serving = converse(exchange, server, params, round).catch((error) => {
    throw error instanceof ProtocolError
      ? invalidParams(error.message)
      : toRefusal(error, exchange.service.traffic.leaving);
  });
  exchange.call = serving.then(
    (result) => ({ outcome: result.resultType === 'input_required' ? 'paused' : result.isError ? 'failed' : 'done' }),
    (refusal) => ({ outcome: 'refused', refusal }),
  );
  return serving;
}

async function converse(
  exchange: Exchange,
  server: Server,
  params: CallToolRequestParams,
  round: Round,
): Promise<Result> {
  const { service, identity, session, request } = exchange;
  const plan = exchange.plan as Plan;
  if (plan.isLost) return { content: [text(NO_CONVERSATION)], isError: true };
  const owner = { executor: service.executor, agent: identity.tenant };
  const { headers } = request;
  const carrier = params._meta?.traceparent
    ? params._meta
    : { traceparent: headers.get('traceparent'), tracestate: headers.get('tracestate') };
  const work = (signal: AbortSignal) =>
    service.traffic.track(inTrace(carrier, () => run(exchange, params, signal, round.signal)));
  // Any other state may be that of a question from a server behind us, whose call waits in this process.
  const isParked = round.requestState() !== undefined && plan.state === undefined;
  const conversation = isParked ? unpark(round.requestState(), owner) : new Conversation(work, session);

  // A client that can send the call again has not cancelled it by dropping its connection.
  const cancel = new AbortController();
  const links = [
    allowCancelling(exchange, cancel),
    onAbort(willRetry(plan) ? undefined : round.signal, () => cancel.abort()),
  ];
  const send = (question: { method: string }, { signal }: { signal?: AbortSignal }) =>
    askInStream(exchange, server, question, AbortSignal.any([round.signal, ...(signal ? [signal] : [])]));
  try {
    const result = await conversation.serve({
      ...round,
      signal: cancel.signal,
      send: send as unknown as Round['send'],
    });
    if (result.requestState === conversation.id) park(conversation, owner);
    if (!round.signal.aborted) await plan.state?.spend();
    return result;
  } finally {
    for (const unlink of links) unlink();
  }
}

/** A `requestState` could be sent again too, but stock clients never do that, and they cancel by dropping the connection. */
function willRetry({ key }: Plan): boolean {
  return key !== undefined;
}

/** Takes the batch to its end, or for a 2026 client, to its next pause. `gone` aborts when the connection drops. */
async function run(
  exchange: Exchange,
  params: CallToolRequestParams,
  signal: AbortSignal,
  gone: AbortSignal,
): Promise<Result> {
  const { executor, traffic, sources, askers, mask } = exchange.service;
  const { identity: locals, session } = exchange;
  const plan = exchange.plan as Plan;
  const { id, state } = plan;
  const conversation = Conversation.current() as Conversation;
  const agent = agentOf(locals.tenant, plan.conversation);
  const request = {
    agent,
    id,
    locals,
    signal,
    sideBySide: true,
    handOver: willRetry(plan) ? traffic.leaving : undefined,
  };
  const call = toModelCall(exchange, params, agent, id);
  const needed = sources?.neededBy(call.name === 'run_code' ? String(params.arguments?.code) : call.name);
  const missing = needed ? await untilAborted(needed, signal) : [];
  const isHeard = params._meta?.progressToken !== undefined;
  const pass = (go: () => Promise<BatchResult>) =>
    traffic.count(locals.tenant, go).finally(isHeard ? reportCalls(executor, call.id) : ignore);
  const resume = (decisions: ResumeRequest['decisions']) => pass(() => executor.resume({ ...request, decisions }));

  if (conversation.canAsk()) askers.add(locals);
  traffic.refuseIfFull(locals.tenant);
  let batch = await (state ? resume(state.decisions) : pass(() => executor.execute({ ...request, calls: [call] })));
  while (batch.status === 'paused') {
    if (conversation.canAsk() && !session) return askForInput(exchange, plan, batch.approvals);
    const answers = batch.approvals.map(async (approval) => {
      if (!conversation.canAsk()) return [approval.id, CANNOT_ASK];
      return [
        approval.id,
        toApproval(await conversation.ask(approvalForm(approval, mask), AbortSignal.any([signal, traffic.leaving]))),
      ];
    });
    const decisions = Object.fromEntries(await Promise.all(answers));
    // Nobody has decided, so the pause stays for the retry.
    request.handOver?.throwIfAborted();
    if (gone.aborted || signal.aborted) return { content: [], isError: true };
    batch = await resume(decisions);
  }
  return toResult(exchange, plan, batch, missing);
}

/** Its id is the same for each retry, as a batch needs, and is no other call's. */
function toModelCall(
  { service }: Exchange,
  { name, arguments: given }: CallToolRequestParams,
  agent: string,
  batchId: string,
) {
  const id = createHash('sha256').update(`${agent} ${batchId}`).digest('hex').slice(0, 24);
  const { conversation: _, ...rest } = given ?? {};
  return { id, name, arguments: name === 'run_code' && service.retainsState ? rest : given };
}

function toResult(
  exchange: Exchange,
  plan: Plan,
  { results, additionalContexts }: BatchResult,
  notes: string[],
): CallToolResult {
  const shown = [...results, ...additionalContexts].flatMap(({ content }) => content);
  const links = results.flatMap(({ run }) => run?.files ?? []).map((file) => linkTo(exchange, plan, file));
  const content = [...shown, ...links, ...notes.map(text)];
  const isError = results.some((result) => result.isError);
  if (plan.conversation === undefined || plan.conversation === exchange.session?.id) return { content, isError };
  const handle = exchange.seals.seal('conversation', plan.conversation);
  const note = text(`To use these variables again, pass conversation: "${handle}".`);
  return { content: [...content, note], isError, _meta: { 'polyptc/conversation': handle } };
}
