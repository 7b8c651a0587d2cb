import type { ElicitRequestParams, ElicitResult } from '@modelcontextprotocol/client';
import { isRecord } from '../../core/json/value.js';

export type Elicit = (request: ElicitRequestParams) => Promise<ElicitResult>;

/** Puts a 2026 server's `inputRequests` to the user. */
export async function answerAll(requests: unknown, elicit: Elicit | undefined): Promise<Record<string, ElicitResult>> {
  const answers = Object.entries(isRecord(requests) ? requests : {}).map(async ([key, request]) => {
    const { method, params } = request as { method: string; params: ElicitRequestParams };
    if (method !== 'elicitation/create' || !elicit)
      throw new Error(`The server needs ${method}, which is not offered.`);
    return [key, await elicit(params)];
  });
  return Object.fromEntries(await Promise.all(answers));
}
