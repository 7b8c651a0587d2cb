import { atMost, ignore } from '../core/async.js';
import type { McpOptions, McpServerStatus, McpTools } from '../mcp.js';
import type { LateSources } from '../serve/server.js';

const LIST_WAIT_MS = 250;
const START_WAIT_MS = 5000;
// Under the minute after which most clients give up on a request.
const NAMED_WAIT_MS = 45_000;
const LOOKS_UP_TOOLS = /\bsdk\b|\btools\b(?!\s*(\.|\[\s*["'][^"'\n]+["']\s*\]))/;

/** The MCP servers of all the config files, some of which may be slow or broken. */
export class Servers implements LateSources {
  readonly #files: string[] = [];
  readonly #connections: McpTools[] = [];
  /** The servers of each file that has yet to be connected. */
  readonly #waiting: string[][] = [];
  readonly #createdAt = performance.now();
  #connecting: Promise<void> | undefined;

  constructor(private readonly options: McpOptions) {}

  /** Throws if the file cannot be read. */
  async add(file: string): Promise<void> {
    const { readMcpEntries } = await import('../sources/mcp/config/read.js');
    const names = Object.keys(readMcpEntries(file));
    if (names.length === 0) console.error(`${file} has no server that is enabled.`);
    this.#files.push(file);
    this.#waiting.push(names);
  }

  /** Starts the servers, once. Unless the options are strict, it does not wait for them. */
  connect(): Promise<void> {
    this.#connecting ??= (async () => {
      for (const file of this.#files) {
        const { connectMcp } = await import('../mcp.js');
        this.#connections.push(await connectMcp(file, { waitMs: 0, ...this.options }));
        this.#waiting.shift();
      }
    })();
    return this.#connecting;
  }

  async dispose(): Promise<void> {
    this.#connecting ??= Promise.resolve();
    await this.#connecting.catch(ignore);
    await Promise.all(this.#connections.map((connection) => connection.dispose()));
  }

  /** Those that are starting, or have failed. */
  absent(): [string, McpServerStatus][] {
    const waiting = this.#waiting.flat().map((name): [string, McpServerStatus] => [name, { state: 'starting' }]);
    const connected = this.#connections.flatMap((each) => Object.entries(each.status()));
    return [...waiting, ...connected].filter(([, { state }]) => state !== 'ready');
  }

  starting(): string[] {
    return this.absent().flatMap(([name, { state }]) => (state === 'starting' ? name : []));
  }

  briefly(ms = LIST_WAIT_MS): Promise<void> {
    return atMost(ms, this.#settled(this.starting()));
  }

  /** Waits for those that are starting, for as long as most take. */
  started(): Promise<void> {
    return this.briefly(Math.max(0, this.#createdAt + START_WAIT_MS - performance.now()));
  }

  /** A program waits for the servers that it names. If it may look tools up by other means, it waits a while for all. */
  async neededBy(code: string): Promise<string[]> {
    const absent = this.absent();
    if (absent.length === 0) return [];
    // Python spells `my-server__tool` as `my_server__tool`.
    const plain = (text: string): string => text.replace(/\W/g, '_');
    const named = absent.flatMap(([name]) =>
      new RegExp(`(?<![A-Za-z0-9])${plain(name)}__`).test(plain(code)) ? name : [],
    );
    const looksUp = LOOKS_UP_TOOLS.test(code);
    await Promise.all([atMost(NAMED_WAIT_MS, this.#settled(named)), looksUp && this.started()]);
    return this.absent().flatMap(([name, { error }]) => {
      if (!looksUp && !named.includes(name)) return [];
      return `Note: ${error?.message ?? `The MCP server ${JSON.stringify(name)} is still starting, so its tools are missing.`}`;
    });
  }

  async #settled(names: string[]): Promise<void> {
    await this.connect();
    await Promise.all(this.#connections.map((each) => each.settled(names)));
  }
}
