import { ignore } from '../../core/async.js';
import { encodeJson } from '../../core/json/codec.js';
import { ToolRegistry } from '../../tools/registry.js';
import { type McpServerConfig, type McpServers, readMcpConfig } from './config.js';
import { Connection } from './connection.js';
import { describeListed, toTool } from './tools.js';

export interface McpOptions {
  /** Where the tools are registered, beside any others. By default, a new registry. */
  tools?: ToolRegistry;
  /** Called when a server's tools have changed in the registry. */
  onChange?(): void;
  /** Hears why a changed tool list could not be taken up. */
  onError?(error: Error): void;
}

export interface McpTools extends AsyncDisposable {
  /** The servers' tools, each named `<server>__<tool>`. It follows their changes. */
  tools: ToolRegistry;
  /** Removes the tools, and resolves when the servers' processes are gone. */
  dispose(): Promise<void>;
}

/** Connects to every server in a config file, or in a list of the same form. */
export async function connectMcp(servers: string | McpServers, options: McpOptions = {}): Promise<McpTools> {
  const { tools = new ToolRegistry() } = options;
  const entries = Object.entries(typeof servers === 'string' ? readMcpConfig(servers) : servers);
  const feeds = entries.map(([name, server]) => feedRegistry(name, server, tools, options));
  const dispose = async (): Promise<void> => void (await Promise.all(feeds.map((feed) => feed.close())));
  try {
    await Promise.all(feeds.map((feed) => feed.first));
  } catch (error) {
    await dispose();
    throw error;
  }
  return { tools, dispose, [Symbol.asyncDispose]: dispose };
}

/** Keeps one server's tools in the registry. An unchanged tool stays the same object. */
function feedRegistry(name: string, server: McpServerConfig, registry: ToolRegistry, options: McpOptions) {
  const { onChange = ignore, onError = ignore } = options;
  const registered = new Map<string, () => void>();
  let closed = false;
  let queued = false;

  async function refresh(): Promise<void> {
    queued = false;
    const described = (await connection.listTools()).flatMap((listed) => describeListed(listed) ?? []);
    if (closed) return;
    const current = new Map(described.map((tool) => [encodeJson(tool), tool]));
    for (const [key, remove] of registered) {
      if (!current.has(key) && registered.delete(key)) remove();
    }
    for (const [key, tool] of current) {
      if (!registered.has(key)) registered.set(key, registry.register(toTool(tool, connection)));
    }
  }

  const connection = new Connection(name, server, () => {
    if (queued) return;
    queued = true;
    latest = latest
      .then(refresh)
      .then(onChange)
      .catch((error) => void (closed || onError(error)));
  });
  const first = refresh();
  let latest = first.catch(ignore);
  return {
    first,
    close(): Promise<void> {
      closed = true;
      for (const remove of registered.values()) remove();
      return connection.close();
    },
  };
}
