import { AsyncResource } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type ElicitRequestParams,
  type ElicitResult,
  isInputRequiredResult,
  type Progress,
  type RequestOptions,
} from '@modelcontextprotocol/client';
import { UnreadableResultError } from '../../core/errors.js';
import { tagNumber, untagValue } from '../../core/json/big-numbers.js';
import { isRecord, mapLeaves } from '../../core/json/value.js';
import { traceMeta } from '../../core/tracing.js';
import type { ToolContext } from '../../tools/define.js';
import type { SourceCall } from '../source.js';
import type { Result } from './client.js';
import type { Connection } from './connection.js';
import type { Link } from './link.js';
import { UNREADABLE } from './messages.js';
import { answerAll, type Elicit } from './questions.js';
import { awaitOlderTask, awaitTask } from './tasks.js';

/** What a server may say or ask during a call. Both are called in the async context of that call. */
export interface McpCallHooks {
  /** Hears how far a call has got. */
  onProgress?(progress: Progress, call: SourceCall): void;
  /** Puts a server's question to the user. Without it, servers are told that nobody can be asked. */
  onElicit?(request: ElicitRequestParams, call: SourceCall): ElicitResult | PromiseLike<ElicitResult>;
}

/** A tool as its server listed it. */
export type Listed = Result & { name: string };

type Send = (link: Link, answers: Result, options: RequestOptions, elicit: Elicit | undefined) => Promise<Result>;

// The SDK always sets a timer. A call's real deadline is its program's.
const NO_TIMEOUT_MS = 2 ** 31 - 1;
const MOST_ROUNDS = 100;
const ROUND_PAUSE_MS = 250;

/** Makes one server's requests for the calls of programs. */
export class Caller {
  constructor(
    readonly connection: Connection,
    private readonly hooks: McpCallHooks,
  ) {}

  callTool(listed: Listed, call: SourceCall, context: ToolContext): Promise<Result> {
    const params = { name: listed.name, arguments: mapLeaves(call.arguments, tagNumber) as Result, ...traceMeta() };
    return this.#converse(call, context, true, async (link, answers, options, elicit) => {
      const { client } = link;
      if (client.getProtocolEra() === 'modern') {
        const toolDefinition = { name: listed.name, inputSchema: listed.inputSchema } as never;
        const result: Result = await client.callTool({ ...params, ...answers }, { ...options, toolDefinition });
        return result.resultType === 'task' ? awaitTask(link, String(result.taskId), call.signal, elicit) : result;
      }
      const needsTask = isRecord(listed.execution) && listed.execution.taskSupport === 'required';
      const result = await client.ask('tools/call', needsTask ? { ...params, task: {} } : params, options);
      return needsTask && isRecord(result.task) ? awaitOlderTask(link, result.task.taskId, options) : result;
    });
  }

  readResource(uri: string, call: SourceCall, context: ToolContext): Promise<Result> {
    return this.#converse(call, context, false, ({ client }, answers, options) =>
      client.ask('resources/read', { uri, ...answers, ...traceMeta() }, options),
    );
  }

  /** Since 2026, a server that has questions answers with them, and is asked again with the answers. */
  async #converse(call: SourceCall, context: ToolContext, acts: boolean, send: Send): Promise<Result> {
    const { onProgress, onElicit } = this.hooks;
    const elicit = onElicit && AsyncResource.bind((request: ElicitRequestParams) => this.#ask(request, call, context));
    const onprogress = onProgress && AsyncResource.bind((progress: Progress) => onProgress(progress, call));
    const options = { signal: call.signal, timeout: NO_TIMEOUT_MS, allowInputRequired: true, onprogress };
    const owner = [call.agent, call.locals];
    let answers: Result = {};
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const request = { call, acts, owner, elicit, send: (link: Link) => send(link, answers, options, elicit) };
      const result = await this.connection.request(request);
      if (UNREADABLE in result) throw new UnreadableResultError(String(result[UNREADABLE]));
      if (!isInputRequiredResult(result)) return untagValue(result) as Result;
      const inputResponses = await answerAll(result.inputRequests, elicit);
      if (Object.keys(inputResponses).length === 0) await sleep(ROUND_PAUSE_MS, undefined, { signal: call.signal });
      answers = { inputResponses, requestState: result.requestState };
    }
    throw new Error(`${call.name} still asked for input after ${MOST_ROUNDS} rounds.`);
  }

  async #ask(request: ElicitRequestParams, call: SourceCall, context: ToolContext): Promise<ElicitResult> {
    const answer = await context.waitForPerson(async (signal) => this.hooks.onElicit?.(request, { ...call, signal }));
    if (answer?.action !== 'accept' || request.mode === 'url') return answer ?? { action: 'cancel' };
    const defaults = Object.entries(request.requestedSchema?.properties ?? {}).flatMap(([key, field]) =>
      field.default === undefined ? [] : [[key, field.default]],
    );
    return { ...answer, content: { ...Object.fromEntries(defaults), ...answer.content } };
  }
}
