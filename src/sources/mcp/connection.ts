import { InsufficientScopeError } from '@modelcontextprotocol/client';
import { atMost, ignore, untilAborted } from '../../core/async.js';
import { detached } from '../../core/async-context.js';
import { OutcomeUnknownError } from '../../core/errors.js';
import { canonicalJson } from '../../core/json/codec.js';
import { Secrets } from '../secrets.js';
import type { SourceCall } from '../source.js';
import { explain, mayHaveRun, needsNewLink, needsSignIn } from './failures.js';
import { type Asker, Link, type LinkOptions } from './link.js';
import { refreshesOf } from './oauth/refreshes.js';
import { savedAuth, wantScope } from './oauth/saved-auth.js';
import type { McpServerConfig } from './server-config.js';
import { secretsOf } from './server-secrets.js';

export interface Request<T> extends Partial<Asker> {
  /** The call that it is for. Without one, it is a part of listing the tools. */
  call?: SourceCall;
  /** Whether it may change anything. */
  acts?: boolean;
  send(link: Link): Promise<T>;
}

type ConnectionOptions = Pick<LinkOptions, 'elicits' | 'onLog' | 'onToolsChanged'>;

const MOST_LINKS = 100;
const LAST_REFRESH_MS = 5000;

/** One server. If a link to it breaks, the calls on that link fail, and the next request opens another. */
export class Connection {
  readonly secrets: Secrets;
  /** By their headers, least recently used first. */
  readonly #current = new Map<string, Link>();
  readonly #open = new Set<Link>();
  readonly #authProvider: McpServerConfig['authProvider'];
  #listedWith: string | undefined;
  #closed = false;

  constructor(
    readonly name: string,
    private readonly server: McpServerConfig,
    private readonly options: ConnectionOptions,
  ) {
    this.secrets = secretsOf(server);
    const { url, headers = {}, authProvider } = server;
    // The host's own sign-in must never stand in for a caller's.
    const hasOwnToken =
      typeof headers === 'function' || Object.keys(headers).some((name) => /^authorization$/i.test(name));
    this.#authProvider = authProvider ?? (url && !hasOwnToken ? savedAuth(url) : undefined);
  }

  /** A request that surely did not reach the server is sent once more. One that may have is not. */
  async request<T>(request: Request<T>, isRepeat = false): Promise<T> {
    const { call, owner = [], elicit } = request;
    const headers = await this.#headersFor(call);
    if (this.#closed) throw new Error(`The MCP server ${JSON.stringify(this.name)} is closed.`);
    const key = canonicalJson(headers ?? {});
    const link = this.#linkFor(key, headers, call !== undefined);
    const asker = { owner, elicit };
    if (call === undefined) this.#listedWith = key;
    link.askers.add(asker);
    let isOpen = false;
    try {
      await untilAborted(link.ready, call?.signal);
      isOpen = true;
      return await request.send(link);
    } catch (error) {
      const isStale = isOpen && needsNewLink(error, link.hasSession);
      if (isStale) this.#retire(key, link);
      if (isStale && !isRepeat) return await this.request(request, true);
      const message = await this.#describe(isOpen ? 'failed' : 'did not start', link, error, headers);
      throw isOpen && request.acts && mayHaveRun(error) ? new OutcomeUnknownError(message) : new Error(message);
    } finally {
      link.leave(asker);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(Array.from(this.#open, (link) => link.close()));
    // The old refresh token may be spent, so a process that ended now would lose the sign-in.
    if (this.#authProvider) await atMost(LAST_REFRESH_MS, refreshesOf(this.#authProvider));
  }

  async #headersFor(call: SourceCall | undefined): Promise<Record<string, string> | undefined> {
    const { headers } = this.server;
    if (typeof headers !== 'function') return headers;
    const asked = (async () => headers(call ?? {}))();
    const given = await (call ? asked : asked.catch(() => ({})));
    this.secrets.addNamed(Object.entries(given ?? {}));
    return given;
  }

  #linkFor(key: string, headers: Record<string, string> | undefined, isForCall: boolean): Link {
    const link = this.#current.get(key) ?? detached(() => this.#openLink(key, headers, isForCall));
    this.#current.delete(key);
    this.#current.set(key, link);
    for (const [oldKey, old] of this.#current) {
      if (this.#current.size <= MOST_LINKS) break;
      if (oldKey !== this.#listedWith) this.#retire(oldKey, old);
    }
    return link;
  }

  #openLink(key: string, headers: Record<string, string> | undefined, isForCall: boolean): Link {
    const { server, options, secrets } = this;
    const { url } = server;
    const onAuthorization = (value: string): void => secrets.addNamed([['authorization', value]]);
    const link: Link = new Link({
      ...options,
      server,
      http: url === undefined ? undefined : { url, headers, authProvider: this.#authProvider, onAuthorization },
      onLog: (line) => options.onLog(secrets.maskMessage(line)),
      onClose: () => {
        if (this.#current.get(key) === link) this.#current.delete(key);
        this.#open.delete(link);
      },
    });
    this.#open.add(link);
    // A server that has started again may have other tools.
    const opened = isForCall && key === this.#listedWith ? options.onToolsChanged : ignore;
    link.ready.then(opened, () => this.#retire(key, link));
    return link;
  }

  #retire(key: string, link: Link): void {
    if (this.#current.get(key) === link) this.#current.delete(key);
    link.retire();
  }

  async #describe(
    what: string,
    link: Link,
    error: unknown,
    headers: Record<string, string> | undefined,
  ): Promise<string> {
    const { url, authProvider, headers: given } = this.server;
    const maySignIn = url !== undefined && !authProvider && typeof given !== 'function' && needsSignIn(error);
    if (maySignIn && error instanceof InsufficientScopeError) await wantScope(url, error.requiredScope);
    const fix = maySignIn
      ? `\nIf it uses OAuth, sign in with: polyptc login ${JSON.stringify(this.name)} --mcp FILE`
      : '';
    const message = `The MCP server ${JSON.stringify(this.name)} ${what}: ${link.exitReason || explain(error)}${fix}`;
    return this.secrets.maskMessage(new Secrets(Object.entries(headers ?? {})).maskMessage(message));
  }
}
