import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import { messageOf } from '../../core/errors.js';
import { tagText } from '../../core/json/big-numbers.js';
import { checkJson } from '../../core/json/check.js';
import { isRecord } from '../../core/json/value.js';

/** The key under which a result, or an entry of a tool list, says why it was dropped. */
export const UNREADABLE = 'polyptc/unreadable';

const MESSAGE_START = /\{\s*"(?:jsonrpc|id|result|error|method)"\s*:/g;
const MOST_STARTS = 8;

/**
 * The messages in JSON text, with large integers tagged, in the strict form that the SDK takes. It ignores
 * any other, which would leave a call waiting. `requestId` is the request that the text answers, if that is known.
 */
export function readMessages(text: string, requestId?: unknown): JSONRPCMessage[] {
  let parsed: unknown;
  let fault: string | undefined;
  try {
    parsed = JSON.parse(tagText(text));
  } catch (error) {
    if (error instanceof SyntaxError) return [];
    fault = messageOf(error);
    try {
      parsed = JSON.parse(text);
    } catch {
      return [];
    }
  }
  return [parsed].flat().flatMap((message) => (isRecord(message) ? strict(message, fault, requestId) : [])) as never;
}

/** Servers do log to standard output, and not always with a line feed. */
export function readLine(line: string): JSONRPCMessage[] {
  if (!line.includes('"jsonrpc"')) return [];
  const whole = readMessages(line);
  if (whole.length > 0) return whole;
  let tries = 0;
  for (const { index } of line.matchAll(MESSAGE_START)) {
    if (++tries > MOST_STARTS) break;
    const found = readMessages(line.slice(index, line.lastIndexOf('}') + 1));
    // A log line may quote one of our own requests.
    const isOurs = (message: JSONRPCMessage): boolean =>
      'method' in message && 'id' in message && message.method !== 'elicitation/create';
    if (found.length > 0) return found.filter((message) => !isOurs(message));
  }
  return [];
}

function strict(message: Record<string, unknown>, fault: string | undefined, requestId: unknown): object[] {
  const { method, params, result, error } = message;
  const id = message.id ?? (method === undefined ? requestId : undefined);
  const head = { jsonrpc: '2.0', ...(id !== undefined && { id }) };
  if (typeof method === 'string') return [{ ...head, method, ...(isRecord(params) && !fault && { params }) }];
  if (id === undefined) return [];
  if (error !== undefined && error !== null) {
    const { code, message: text, data } = isRecord(error) ? error : { code: 0, message: error, data: undefined };
    const details = { code: Number.isSafeInteger(code) ? code : -32603, message: messageOf(text ?? 'no message') };
    return [{ ...head, error: fault ? details : { ...details, data } }];
  }
  if (!('result' in message)) return [];
  if (!isRecord(result)) return [{ ...head, result: result === null ? {} : { structuredContent: result } }];
  if (!isRecord(result._meta)) delete result._meta;
  return [{ ...head, result: fault ? salvage(result, fault) : result }];
}

/** One odd tool costs a list only that tool. */
function salvage({ resultType, tools, nextCursor }: Record<string, unknown>, fault: string): object {
  if (!Array.isArray(tools)) return { resultType, [UNREADABLE]: fault };
  const readable = tools.map((tool) => {
    try {
      checkJson(tool);
      return tool;
    } catch (error) {
      return { name: String(tool?.name), [UNREADABLE]: messageOf(error) };
    }
  });
  return { resultType, tools: readable, nextCursor };
}
