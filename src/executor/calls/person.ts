import { onAbort, untilAborted } from '../../core/async.js';
import type { Call } from './call.js';

/** A running tool's question to a person, on the same clock as an approval. */
export async function waitForPerson<T>(call: Call, ask: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const { approvalTimeoutMs } = call.group.caller.config;
  const unwanted = new AbortController();
  const stopListening = onAbort(call.signal, () => unwanted.abort());
  const late = (): void => unwanted.abort(new Error(`Nobody answered within ${approvalTimeoutMs} ms.`));
  const timer = setTimeout(late, approvalTimeoutMs);
  call.group.countApproval(call, 1);
  try {
    return await untilAborted(ask(unwanted.signal), unwanted.signal);
  } finally {
    call.group.countApproval(call, -1);
    clearTimeout(timer);
    stopListening();
  }
}
