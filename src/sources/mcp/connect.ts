import { atMost, ignore } from '../../core/async.js';
import { ToolRegistry } from '../../tools/registry.js';
import { type SourceOptions, type ToolSource, toSource } from '../source.js';
import type { McpCallHooks } from './calls.js';
import { readMcpEntries } from './config/read.js';
import { type McpServerStatus, ServerFeed } from './feed.js';
import type { McpServers } from './server-config.js';

export interface McpOptions extends SourceOptions, McpCallHooks {
  /**
   * How long to wait for the servers. One that is slower is taken up when it comes.
   * @default 5000
   */
  waitMs?: number;
  /**
   * Whether to wait for every server, and reject if one fails or a tool is left out.
   * @default false
   */
  strict?: boolean;
  /** Called when a server's tools have changed in the registry, once `connectMcp` has resolved. */
  onChange?(): void;
  /**
   * Hears why a server or a tool is missing.
   * @default writes to standard error
   */
  onError?(error: Error): void;
  /**
   * Hears each line of a server's standard error, with its secrets masked.
   * @default writes to standard error
   */
  onLog?(line: string, server: string): void;
}

export interface McpTools extends ToolSource {
  /** How each server stands now. */
  status(): Record<string, McpServerStatus>;
  /** Resolves when these servers, or all, have started or failed. One that had failed is tried again first. */
  settled(servers?: readonly string[]): Promise<void>;
}

const toStandardError = (text: string): void => console.error(text.replace(/[^\P{Cc}\t\n]/gu, ''));

/** Connects to every server in a config file, or in a list of the same form. One that fails costs only its own tools. */
export async function connectMcp(servers: string | McpServers, options: McpOptions = {}): Promise<McpTools> {
  const { tools = new ToolRegistry(), waitMs = 5000, strict, onChange = ignore } = options;
  const { onError = ({ message }) => toStandardError(message) } = options;
  const { onLog = (line, server) => toStandardError(`[${server}] ${line}`) } = options;
  const entries = Object.entries(typeof servers === 'string' ? readMcpEntries(servers) : servers);
  const faults = entries.flatMap(([, entry]) => (entry instanceof Error ? entry : []));
  if (strict && faults[0]) throw faults[0];
  for (const fault of faults) onError(fault);

  let isConnected = false;
  const hooks = {
    ...options,
    onLog,
    onChange: () => void (isConnected && onChange()),
    onError: (error: Error) => void (strict && !isConnected ? faults.push(error) : onError(error)),
  };
  const feeds = new Map(
    entries.flatMap(([name, entry]) =>
      entry instanceof Error ? [] : [[name, new ServerFeed(name, entry, tools, hooks)]],
    ),
  );
  const dispose = async (): Promise<void> =>
    void (await Promise.all(Array.from(feeds.values(), (feed) => feed.close())));

  async function settled(names: readonly string[] = [...feeds.keys()]): Promise<void> {
    const waiting = names.flatMap((name) => feeds.get(name) ?? []).filter(({ status }) => status.state !== 'ready');
    await Promise.all(waiting.map((feed) => feed.refresh()));
  }

  function status(): Record<string, McpServerStatus> {
    const statuses = entries.map(([name, error]) => [name, feeds.get(name)?.status ?? { state: 'failed', error }]);
    return Object.fromEntries(statuses);
  }

  const started = settled();
  if (strict || waitMs > 0) await (strict ? started : atMost(Math.min(waitMs, 2 ** 31 - 1), started));
  if (strict && faults[0]) {
    await dispose();
    throw faults[0];
  }
  isConnected = true;
  for (const [name, feed] of waitMs > 0 ? feeds : []) {
    const late = `The MCP server ${JSON.stringify(name)} is still starting. Its tools will be added when it answers.`;
    if (feed.status.state === 'starting') onError(new Error(late));
  }
  return { ...toSource(tools, dispose), status, settled };
}
