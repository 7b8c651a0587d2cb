import { ignore } from '../../core/async.js';
import { detached } from '../../core/async-context.js';
import { messageOf } from '../../core/errors.js';
import { encodeJson } from '../../core/json/codec.js';
import { isRecord } from '../../core/json/value.js';
import { shorten } from '../../core/text.js';
import type { Tool } from '../../tools/define.js';
import type { ToolOrigin } from '../../tools/origin.js';
import type { ToolRegistry } from '../../tools/registry.js';
import { ToolFeed } from '../source.js';
import { Caller, type Listed, type McpCallHooks } from './calls.js';
import { Connection } from './connection.js';
import type { Link } from './link.js';
import { UNREADABLE } from './messages.js';
import { listAll } from './pages.js';
import type { McpServerConfig } from './server-config.js';
import { type ToolFilter, toolFilter } from './tool-filter.js';
import { resourceReader, toTool } from './tools.js';

/** `error` says why a server has failed. */
export interface McpServerStatus {
  state: 'starting' | 'ready' | 'failed';
  error?: Error;
}

interface FeedHooks extends McpCallHooks {
  onChange(): void;
  onError(error: Error): void;
  onLog(line: string, server: string): void;
}

const MAX_INSTRUCTION_CHARS = 8000;
// Some servers announce a change after every list, so the pause grows while nothing changes.
const REFRESH_GAP_MS = { least: 250, most: 5000 };
const RETRY_GAP_MS = { least: 1000, most: 300_000 };

/** Keeps one server's tools in a registry, and tries again while the server fails. An unchanged tool stays the same object. */
export class ServerFeed {
  status: McpServerStatus = { state: 'starting' };
  readonly #caller: Caller;
  readonly #feed: ToolFeed;
  readonly #filter: ToolFilter;
  readonly #listening = new WeakSet<Link>();
  #tools = new Map<string, Tool>();
  #told: string[] = [];
  #refreshing: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isStale = false;
  #gapMs = 0;
  #nextAt = 0;
  #closed = false;

  constructor(
    private readonly name: string,
    private readonly server: McpServerConfig,
    registry: ToolRegistry,
    private readonly hooks: FeedHooks,
  ) {
    const connection = new Connection(name, server, {
      elicits: hooks.onElicit !== undefined,
      onLog: (line) => hooks.onLog(line, name),
      onToolsChanged: () => this.#refreshLater(),
    });
    this.#caller = new Caller(connection, hooks);
    this.#feed = new ToolFeed(registry);
    this.#filter = toolFilter(name, server);
    registry.addMask(this.#origin(undefined, false));
  }

  /** Lists the tools now, unless that is under way. It never rejects. */
  refresh(): Promise<void> {
    this.#refreshing ??= detached(() => this.#refresh());
    return this.#refreshing;
  }

  close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    this.#feed.replace([]);
    return this.#caller.connection.close();
  }

  #refreshLater(): void {
    this.#isStale = true;
    if (this.#closed || this.#refreshing || this.#timer) return;
    const wait = this.#nextAt - performance.now();
    if (wait > 0) this.#timer = setTimeout(() => this.refresh(), wait).unref();
    else void this.refresh();
  }

  async #refresh(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#isStale = false;
    const [before, wasReady] = [this.#tools, this.status.state === 'ready'];
    const faults = await this.#caller.connection.request({ send: (link) => this.#load(link) }).catch((error: Error) => {
      if (!wasReady) this.status = { state: 'failed', error };
      this.#isStale = true;
      return error;
    });
    this.#refreshing = undefined;
    if (this.#closed) return;
    const changed = before.size !== this.#tools.size || [...before.keys()].some((key) => !this.#tools.has(key));
    const { least, most } = faults instanceof Error ? RETRY_GAP_MS : REFRESH_GAP_MS;
    this.#gapMs = changed ? least : Math.min(most, Math.max(least, this.#gapMs * 2));
    this.#nextAt = changed && !wasReady ? 0 : performance.now() + this.#gapMs;
    if (this.#isStale) this.#refreshLater();
    const errors = [faults].flat();
    try {
      for (const error of errors) if (!this.#told.includes(error.message)) this.hooks.onError(error);
      this.#told = errors.map(({ message }) => message);
      if (changed) this.hooks.onChange();
    } catch (error) {
      process.emitWarning(`A hook of connectMcp failed: ${messageOf(error)}`);
    }
  }

  /** Registers what the server offers now, and gives the reason for whatever was left out. */
  async #load(link: Link): Promise<Error[]> {
    const { client } = link;
    const offers = client.getServerCapabilities() ?? {};
    if (offers.tools?.listChanged && client.getProtocolEra() === 'modern') await this.#listen(link);
    const { items, isCut } = await listAll(client, 'tools/list', 'tools').catch((error) =>
      offers.tools ? Promise.reject(error) : { items: [] as unknown[], isCut: false },
    );
    if (this.#closed) return [];
    const named = items.filter((item): item is Listed => isRecord(item) && typeof item.name === 'string');
    const listed = named.filter(({ name }) => this.#filter.admits(name));
    const slips =
      this.status.state === 'ready' ? [] : this.#filter.unmatched(['resources', ...named.map(({ name }) => name)]);
    for (const slip of slips)
      this.hooks.onLog(`Its config excludes ${JSON.stringify(slip)}, which is none of its tools.`, this.name);
    const origin = this.#origin(client.getInstructions(), offers.resources !== undefined);
    const tools = new Map<string, Tool>();
    const keep = (facts: unknown, make: () => Tool): void => {
      const key = encodeJson([origin.notes ?? '', facts]);
      tools.set(key, this.#tools.get(key) ?? make());
    };
    for (const each of listed) if (!each[UNREADABLE]) keep(each, () => toTool(each, this.#caller, origin));
    // An include list names all that the server may offer.
    if (offers.resources && this.#filter.admits('resources'))
      keep('resources', () => resourceReader(this.#caller, origin));
    this.#tools = tools;
    this.status = { state: 'ready' };
    return [
      ...this.#feed.replace([...tools.values()]).map(({ message }) => `has a tool that was left out: ${message}`),
      ...listed.flatMap((each) =>
        each[UNREADABLE] ? `has a tool, ${each.name}, that was left out: ${each[UNREADABLE]}` : [],
      ),
      ...(isCut ? [`has a tool list that does not end. The first ${items.length} tools were taken.`] : []),
    ].map((fault) => new Error(`The MCP server ${JSON.stringify(this.name)} ${fault}`));
  }

  /** Since 2026, a server announces changes only on a stream that is opened for them. */
  async #listen(link: Link): Promise<void> {
    if (this.#listening.has(link)) return;
    this.#listening.add(link);
    const stream = await link.client.listen({ toolsListChanged: true }, { timeout: 2000 }).catch(ignore);
    stream?.closed.then(() => {
      this.#listening.delete(link);
      this.#refreshLater();
    });
  }

  #origin(instructions: string | undefined, hasResources: boolean): ToolOrigin {
    const { secrets } = this.#caller.connection;
    const resources = `\`await sdk.resources(${JSON.stringify(this.name)})\` lists its resources, and \`await sdk.read(uri)\` reads one.`;
    const parts = [
      this.server.notes,
      shorten(instructions ?? '', MAX_INSTRUCTION_CHARS),
      hasResources && this.#filter.admits('resources') ? resources : '',
    ];
    const notes = parts.flatMap((part) => part?.trim() || []).join('\n\n');
    const { mask, secretsSince } = secrets;
    // A server with an address may be given a token at any time.
    const mayHaveSecrets = !secrets.isEmpty || this.server.url !== undefined;
    return { name: this.name, notes: mask(notes), ...(mayHaveSecrets && { mask, secretsSince }) };
  }
}
