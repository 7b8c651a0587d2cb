import { Client, ProtocolError, SdkHttpError, type Transport } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { ignore, untilAborted } from '../../core/async.js';
import { detached } from '../../core/async-context.js';
import { codeOf, messageOf, OutcomeUnknownError } from '../../core/errors.js';
import { tagNumber, untagValue } from '../../core/json/big-numbers.js';
import { encodeJson } from '../../core/json/codec.js';
import { isRecord, mapLeaves } from '../../core/json/value.js';
import { packageVersion } from '../../core/package.js';
import type { McpServerConfig } from './config.js';
import { httpTransport } from './http-transport.js';
import { type Masks, masksFor } from './secrets.js';
import { StdioTransport } from './stdio-transport.js';

const START_TIMEOUT_MS = 60_000;
// The SDK always sets a timer. A call's real deadline is its program's.
const NO_TIMEOUT_MS = 2 ** 31 - 1;
// The SDK's own result schemas refuse a whole list for one odd tool, and drop `__proto__` keys.
const ANY_RESULT = z.custom<Record<string, unknown>>(isRecord);

const NEVER_OPENED: unknown[] = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

interface Link {
  client: Client;
  transport: Transport;
  ready: Promise<void>;
}

/** One server. If it dies, its calls fail, and the next request starts it again. */
export class Connection {
  readonly masks: Masks;
  #link: Link | undefined;
  #opened = false;
  #closed = false;

  constructor(
    readonly name: string,
    private readonly server: McpServerConfig,
    private readonly onToolsChanged: () => void,
  ) {
    this.masks = masksFor(server);
  }

  /** Without a signal, the request gets as long as a start does. */
  async request(method: string, params: object, signal?: AbortSignal): Promise<Record<string, unknown>> {
    if (this.#closed) throw new Error(`The MCP server ${JSON.stringify(this.name)} is closed.`);
    this.#link ??= detached(() => this.#open());
    const link = this.#link;
    await untilAborted(link.ready, signal);
    try {
      const request = { method, params: mapLeaves(params, tagNumber) as Record<string, unknown> };
      const result = await link.client.request(request, ANY_RESULT, {
        signal,
        timeout: signal ? NO_TIMEOUT_MS : START_TIMEOUT_MS,
      });
      return this.masks.data(untagValue(result) as Record<string, unknown>);
    } catch (error) {
      // An HTTP server that has restarted no longer knows our session.
      if (error instanceof SdkHttpError && [400, 404].includes(error.status)) this.#drop(link);
      const failure = this.#failure('failed', link, error);
      throw method === 'tools/call' && mayHaveRun(error) ? new OutcomeUnknownError(failure.message) : failure;
    }
  }

  async listTools(): Promise<unknown[]> {
    const tools: unknown[] = [];
    const seen = new Set<unknown>([undefined, null, '']);
    for (let cursor: unknown; ; seen.add(cursor)) {
      const page = await this.request('tools/list', cursor === undefined ? {} : { cursor }).catch((error) => {
        if (this.#link && this.#link.client.getServerCapabilities()?.tools === undefined)
          return {} as Record<string, unknown>;
        throw error;
      });
      if (Array.isArray(page.tools)) tools.push(...page.tools);
      cursor = page.nextCursor;
      if (seen.has(cursor)) return tools;
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#link?.transport.close();
  }

  #open(): Link {
    const client = new Client({ name: 'polyptc', version: packageVersion() });
    const transport = this.server.url === undefined ? new StdioTransport(this.server) : httpTransport(this.server);
    // Set by hand, because the SDK's own option listens only to servers that advertise changes.
    client.setNotificationHandler('notifications/tools/list_changed', this.onToolsChanged);
    client.onclose = () => {
      if (this.#link === link) this.#link = undefined;
    };
    const ready = client.connect(transport, { timeout: START_TIMEOUT_MS }).then(
      () => {
        if (this.#opened) this.onToolsChanged();
        this.#opened = true;
      },
      async (error) => {
        const failure = this.#failure('did not start', link, error);
        await this.#drop(link);
        throw failure;
      },
    );
    const link = { client, transport, ready };
    return link;
  }

  #drop(link: Link): Promise<void> {
    if (this.#link === link) this.#link = undefined;
    return link.transport.close().catch(ignore);
  }

  #failure(what: string, { transport }: Link, error: unknown): Error {
    const { data, cause } = error as { data?: unknown; cause?: unknown };
    const details = [
      cause && messageOf(cause),
      isRecord(data) && !(error instanceof SdkHttpError) && detailsOf(data),
    ].filter(Boolean);
    const why =
      (transport instanceof StdioTransport && transport.exitReason) || [messageOf(error), ...details].join('; ');
    return new Error(this.masks.message(`The MCP server ${JSON.stringify(this.name)} ${what}: ${why}`));
  }
}

/** Only an answer, or a connection that never opened, shows that a call did not take effect unseen. */
function mayHaveRun(error: unknown): boolean {
  if (error instanceof SdkHttpError) return error.status >= 500;
  const neverOpened = NEVER_OPENED.includes(codeOf((error as Error).cause));
  return !(error instanceof ProtocolError || neverOpened);
}

function detailsOf(data: unknown): string | undefined {
  try {
    return encodeJson(untagValue(data));
  } catch {
    return undefined;
  }
}
