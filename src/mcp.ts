export { type McpServerConfig, type McpServers, readMcpConfig } from './sources/mcp/config.js';
export { connectMcp, type McpOptions, type McpTools } from './sources/mcp/connect.js';
