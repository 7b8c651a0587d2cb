import { randomUUID } from 'node:crypto';
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type ElicitRequestParams,
  type ElicitResult,
  type InputRequiredResult,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { type Deferred, deferred, ignore, onAbort } from '../core/async.js';
import { enclosing, within } from '../core/async-context.js';

type Round = ServerContext['mcpReq'];

// Clients give up on a silent request, and most start their clock again at each notice.
const HEARTBEAT_MS = 5000;
// The SDK always sets a timer. A question's real limit is the executor's.
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/**
 * One call of the client's, with the progress and the questions that go back to it. An older client is asked by a
 * request of ours. A 2026 client gets the questions as a result, and answers by calling again, while the program waits.
 */
export class Conversation {
  readonly id = randomUUID();
  readonly #stop = new AbortController();
  readonly #questions = new Map<string, { params: ElicitRequestParams; answer: Deferred<ElicitResult> }>();
  #asked = deferred();
  #result: Promise<CallToolResult | InputRequiredResult> | undefined;
  #round: Round | undefined;
  #abilities: ClientCapabilities | undefined;
  #isModern = false;
  #progress = 0;
  #message = 'The program is running';

  /** `olderAbilities` are what a client declared in `initialize`. */
  constructor(
    private readonly work: (signal: AbortSignal) => Promise<CallToolResult | InputRequiredResult>,
    private readonly olderAbilities: ClientCapabilities | undefined,
  ) {}

  /** The one whose call led to the calling code. */
  static current(): Conversation | undefined {
    return enclosing(Conversation).at(-1);
  }

  /** Serves one request, up to the result or, for a 2026 client, the next questions. */
  async serve(round: Round): Promise<CallToolResult | InputRequiredResult> {
    const declared = round.envelope?.[CLIENT_CAPABILITIES_META_KEY as never] as ClientCapabilities | undefined;
    this.#isModern = declared !== undefined;
    this.#abilities = declared ?? this.olderAbilities;
    this.#round = round;
    for (const [key, answer] of Object.entries(round.inputResponses ?? {})) {
      this.#questions.get(key)?.answer.resolve(answer as ElicitResult);
      this.#questions.delete(key);
    }
    if (this.#questions.size === 0) this.#asked = deferred();
    const stopListening = onAbort(round.signal, () => this.cancel());
    const heartbeat = setInterval(() => this.report(this.#message), HEARTBEAT_MS);
    this.#result ??= within(this, () => this.work(this.#stop.signal));
    try {
      const result = await Promise.race([this.#result, this.#asked.promise]);
      if (result) return result;
      const requests = Array.from(this.#questions, ([key, { params }]) => [
        key,
        { method: 'elicitation/create', params },
      ]);
      return { resultType: 'input_required', inputRequests: Object.fromEntries(requests), requestState: this.id };
    } finally {
      this.#round = undefined;
      clearInterval(heartbeat);
      stopListening();
    }
  }

  cancel(): void {
    this.#stop.abort();
  }

  report(message: string): void {
    const progressToken = this.#round?._meta?.progressToken;
    this.#message = message;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++this.#progress, message };
    this.#round?.notify({ method: 'notifications/progress', params }).catch(ignore);
  }

  canAsk(mode: 'form' | 'url' = 'form'): boolean {
    const modes = this.#abilities?.elicitation;
    // A client that names no mode has forms.
    return modes !== undefined && (modes[mode] !== undefined || (mode === 'form' && modes.url === undefined));
  }

  ask(params: ElicitRequestParams, signal: AbortSignal | undefined): Promise<ElicitResult> {
    if (!this.#isModern) {
      const sent = this.#round?.send({ method: 'elicitation/create', params }, { signal, timeout: NO_TIMEOUT_MS });
      return sent ?? Promise.resolve({ action: 'cancel' });
    }
    const [key, answer] = [randomUUID(), deferred<ElicitResult>()];
    this.#questions.set(key, { params, answer });
    // Questions that come together go out together.
    setImmediate(() => this.#questions.has(key) && this.#asked.resolve());
    const stopListening = onAbort(signal, () => {
      this.#questions.delete(key);
      answer.resolve({ action: 'cancel' });
    });
    return answer.promise.finally(stopListening);
  }
}
