import { atMost } from '../core/async.js';
import type { McpServerStatus, McpTools } from '../mcp.js';
import type { LateSources } from '../serve/server.js';

const LIST_WAIT_MS = 300;
const START_WAIT_MS = 5000;
const LOOKS_UP_TOOLS = /\bsdk\b|\btools\b(?!\s*(\.|\[\s*["'][^"'\n]+["']\s*\]))/;

/** The MCP servers of all the config files, some of which may be slow or broken. */
export class Servers implements LateSources {
  readonly connections: McpTools[] = [];
  readonly #createdAt = performance.now();

  /** Those that are starting, or have failed. */
  absent(): [string, McpServerStatus][] {
    return this.connections
      .flatMap((each) => Object.entries(each.status()))
      .filter(([, { state }]) => state !== 'ready');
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
    await Promise.all([this.#settled(named), looksUp && this.started()]);
    return this.absent().flatMap(([name, { error }]) => {
      if (!looksUp && !named.includes(name)) return [];
      return `Note: ${error?.message ?? `The MCP server ${JSON.stringify(name)} is still starting, so its tools are missing.`}`;
    });
  }

  #settled(names: string[]): Promise<unknown> {
    return Promise.all(this.connections.map((each) => each.settled(names)));
  }
}
