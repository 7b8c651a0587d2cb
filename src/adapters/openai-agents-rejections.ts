// The Agents SDK answers a rejected call by itself, and tells its tool nothing. For the code tool that answer is false:
// the program has run in part, and it is the calls that it waits for that were rejected. So the SDK is made to invoke
// the code tool, which denies those calls. If the SDK ever asks in another way, it gives its own answer again.
import { type Agent, RunContext } from '@openai/agents';
import { type AgentsTool, callers } from './openai-agents-tools.js';

/** What the SDK's runner asks. A host that asks gives no agent, and is told the truth. */
type Question = Parameters<RunContext['isToolApproved']>[0] & { agent?: Agent };

const codeTools = new WeakSet<object>();
const rejectedCalls = new WeakMap<RunContext, Set<string>>();
let isWrapped = false;

/** Has runs invoke a code tool for its rejected calls too. */
export function hearRejections(tool: AgentsTool): void {
  codeTools.add(tool);
  if (isWrapped) return;
  isWrapped = true;
  // The class is wrapped, since no hook sees the context that `fromStringWithContext` is given before the SDK asks it.
  const ask = RunContext.prototype.isToolApproved;
  RunContext.prototype.isToolApproved = function (this: RunContext, question: Question) {
    const answer = ask.call(this, question);
    if (!isForCodeTool(question)) return answer;
    callers.set(this, question.agent as Agent);
    if (answer === false) rejectedCalls.set(this, (rejectedCalls.get(this) ?? new Set<string>()).add(question.callId));
    else rejectedCalls.get(this)?.delete(question.callId);
    return answer === false || answer;
  };
}

export function wasRejected(context: RunContext, callId: string): boolean {
  return rejectedCalls.get(context)?.has(callId) === true;
}

/** Any other tool's rejection must stand, even if that tool has the same name. */
function isForCodeTool({ toolName, agent }: Question): boolean {
  const named = agent?.tools.filter(({ name }) => toolName === JSON.stringify(['bare', name])) ?? [];
  return named.length > 0 && named.every((tool) => codeTools.has(tool));
}
