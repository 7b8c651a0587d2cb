// The Agents SDK answers a rejected call by itself, and tells its tool nothing. For the code tool that answer is false:
// the program has run in part, and it is the calls that it waits for that were rejected. So the SDK is made to invoke
// the code tool, which denies those calls. If the SDK ever asks in another way, it gives its own answer again.
import type { Agent, RunContext } from '@openai/agents';
import type { AgentsTool } from './openai-agents-tools.js';

/** What the SDK's runner asks. A host that asks gives no agent, and is told the truth. */
type Question = Parameters<RunContext['isToolApproved']>[0] & { agent?: Agent };

export class Rejections {
  readonly #callIds = new WeakMap<RunContext, Set<string>>();

  constructor(private readonly tool: AgentsTool) {}

  /** Has a run invoke the tool for its rejected calls too. */
  takeOver(context: RunContext): void {
    if (this.#callIds.has(context)) return;
    const callIds = new Set<string>();
    this.#callIds.set(context, callIds);
    const ask = context.isToolApproved.bind(context);
    context.isToolApproved = (question: Question) => {
      const answer = ask(question);
      if (!this.#isOurs(question)) return answer;
      if (answer === false) callIds.add(question.callId);
      else callIds.delete(question.callId);
      return answer === false || answer;
    };
  }

  has(context: RunContext, callId: string): boolean {
    return this.#callIds.get(context)?.has(callId) === true;
  }

  /** Another tool's rejection must stand, even if that tool has the same name. */
  #isOurs({ toolName, agent }: Question): boolean {
    const { name } = this.tool;
    const named = agent?.tools.filter((each) => each.name === name) ?? [];
    return toolName === JSON.stringify(['bare', name]) && named.length === 1 && named[0] === this.tool;
  }
}
