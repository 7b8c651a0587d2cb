import type { AuthProvider, OAuthClientProvider } from '@modelcontextprotocol/client';
import type { SourceCall } from '../source.js';

/** One server: a `command` to start, or a `url` to reach. */
export interface McpServerConfig {
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  url?: string;
  /**
   * A function gives each call's own headers, and calls with other headers never share a session. It is also asked for
   * the headers with which to list the tools. The call is then empty, and if the function throws there are none.
   */
  headers?:
    | Record<string, string>
    | ((call: Partial<SourceCall>) => Record<string, string> | PromiseLike<Record<string, string>>);
  /**
   * Gives and renews the token, as in the MCP SDK.
   * @default the sign-in that `polyptc login` saved for this `url`
   */
  authProvider?: AuthProvider | OAuthClientProvider;
  /** For `polyptc login`, where the server does not let a client register itself. */
  oauth?: McpOAuthConfig;
  /** `sse` picks the older HTTP transport, which is otherwise tried last. */
  type?: string;
  /** With this list, only these of the server's tools are offered. `*` stands for any text. */
  includeTools?: string[];
  /** These are not offered, included or not. */
  excludeTools?: string[];
  /** The same as `excludeTools`. */
  disabledTools?: string[];
  /** Shown to the model with the server's tools. */
  notes?: string;
  /** The environment variables that the entry was filled in from, which may be secrets. */
  variables?: Record<string, string>;
}

export interface McpOAuthConfig {
  /** Of a client that is registered already. */
  clientId?: string;
  clientSecret?: string;
  /** The https address of a client ID metadata document. */
  clientMetadataUrl?: string;
  /** @default those that the server asks for */
  scopes?: string[];
  /**
   * The loopback port that the browser returns to.
   * @default a free one
   */
  callbackPort?: number;
}

export type McpServers = Record<string, McpServerConfig>;
