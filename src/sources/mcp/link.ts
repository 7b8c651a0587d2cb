import {
  type ElicitRequestParams,
  type ElicitResult,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  type Transport,
} from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { ignore } from '../../core/async.js';
import { neverOpened } from '../../core/http/fetch.js';
import { LenientClient } from './client.js';
import { NotSentError, needsSignIn, statusOf } from './failures.js';
import { type HttpTarget, httpTransport } from './http-transport.js';
import type { McpServerConfig } from './server-config.js';
import { StdioTransport } from './stdio-transport.js';

export const START_TIMEOUT_MS = 120_000;
const PROBE_TIMEOUT_MS = 15_000;

/** A request in flight. */
export interface Asker {
  /** Whose it is: the agent, and its locals. */
  owner: readonly unknown[];
  elicit?(request: ElicitRequestParams): Promise<ElicitResult>;
}

export interface LinkOptions {
  server: McpServerConfig;
  /** Set for a server that has an address. */
  http: HttpTarget | undefined;
  elicits: boolean;
  onLog(line: string): void;
  onToolsChanged(): void;
  onClose(): void;
}

type Opening = 'initialize' | 'discover' | 'sse';

/** One session with a server: one process, or one set of headers. */
export class Link {
  client!: LenientClient;
  tasks: TasksClientExtension | undefined;
  readonly ready: Promise<void>;
  readonly askers = new Set<Asker>();
  #transport: Transport | undefined;
  #hasSession = false;
  #isRetired = false;
  #closing: Promise<void> | undefined;

  constructor(private readonly options: LinkOptions) {
    this.ready = this.#open();
  }

  get hasSession(): boolean {
    return this.#hasSession;
  }

  /** How its process ended, if it has. */
  get exitReason(): string {
    return this.#transport instanceof StdioTransport ? this.#transport.exitReason : '';
  }

  leave(asker: Asker): void {
    this.askers.delete(asker);
    if (this.#isRetired) this.retire();
  }

  /** Closes it once its requests have ended. */
  retire(): void {
    this.#isRetired = true;
    if (this.askers.size === 0) void this.close();
  }

  close(): Promise<void> {
    this.#closing ??= Promise.resolve(this.#transport?.close()).catch(ignore).finally(this.options.onClose);
    return this.#closing;
  }

  /** Some older stdio servers exit at any first message but `initialize`, so they are not probed unless they refuse that. */
  async #open(): Promise<void> {
    const { http, server } = this.options;
    const overHttp: Opening[] = server.type === 'sse' ? ['sse'] : ['discover', 'initialize', 'sse'];
    const failures: unknown[] = [];
    for (const opening of http ? overHttp : (['initialize', 'discover'] as const)) {
      const last = failures.at(-1);
      if (failures.length > 0 && (this.#closing || !isWorthTrying(opening, last, http !== undefined))) break;
      try {
        return await this.#connect(opening);
      } catch (error) {
        failures.push(error);
        await this.#transport?.close().catch(ignore);
        if (this.#transport instanceof StdioTransport && !isExit(error)) this.#transport.exitReason = '';
      }
    }
    throw needsSignIn(failures.at(-1)) ? failures.at(-1) : failures[0];
  }

  async #connect(opening: Opening): Promise<void> {
    const { server, http, elicits, onLog, onToolsChanged, onClose } = this.options;
    const transport: Transport = http ? httpTransport(http, opening === 'sse') : new StdioTransport(server, onLog);
    const probe = { timeoutMs: http ? PROBE_TIMEOUT_MS : START_TIMEOUT_MS };
    this.tasks = opening === 'discover' ? new TasksClientExtension() : undefined;
    const client = new LenientClient({
      capabilities: elicits ? { elicitation: { form: {}, url: {} } } : {},
      versionNegotiation: { mode: opening === 'discover' ? 'auto' : 'legacy', probe },
      extensions: this.tasks && [this.tasks],
    });
    this.#transport = transport;
    this.client = client;
    // Set by hand, because the SDK's own option listens only to servers that advertise changes.
    client.setNotificationHandler('notifications/tools/list_changed', onToolsChanged);
    if (elicits) client.setRequestHandler('elicitation/create', ({ params }) => this.#elicit(params));
    await client.connect(transport, { timeout: START_TIMEOUT_MS });
    this.#hasSession = opening === 'sse' || transport.sessionId !== undefined;
    client.onclose = onClose;
  }

  /** Before 2026, a question does not say which call it is for. It is never put to someone who may be the wrong person. */
  async #elicit(request: ElicitRequestParams): Promise<ElicitResult> {
    const askers = [...this.askers].filter(({ elicit }) => elicit);
    const newest = askers.at(-1);
    const isOneOwner = askers.every(({ owner }) => owner.every((part, index) => part === newest?.owner[index]));
    return (isOneOwner && (await newest?.elicit?.(request))) || { action: 'cancel' };
  }
}

function isExit(error: unknown): boolean {
  return error instanceof NotSentError || (error instanceof SdkError && error.code === SdkErrorCode.ConnectionClosed);
}

function isWorthTrying(next: Opening, failure: unknown, isHttp: boolean): boolean {
  const status = statusOf(failure) ?? 0;
  if (!isHttp) return failure instanceof ProtocolError;
  if (neverOpened(failure) || needsSignIn(failure) || status === 403) return false;
  return next === 'sse' ? [400, 404, 405].includes(status) : failure instanceof SdkError;
}
