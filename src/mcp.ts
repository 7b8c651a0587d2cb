export { createMcpHandler, type McpHandler } from './serve/http/handler.js';
export type { Identity, LogEntry, McpHandlerOptions, ServiceLimits } from './serve/http/options.js';
export type { McpCallHooks } from './sources/mcp/calls.js';
export { readMcpConfig } from './sources/mcp/config/read.js';
export { connectMcp, type McpOptions, type McpTools } from './sources/mcp/connect.js';
export type { McpServerStatus } from './sources/mcp/feed.js';
export { type LoginOptions, loginMcp } from './sources/mcp/oauth/login.js';
export type { McpOAuthConfig, McpServerConfig, McpServers } from './sources/mcp/server-config.js';
export type { SourceCall } from './sources/source.js';
