export { type McpServerConfig, type McpServers, readMcpConfig } from './config.js';
export { connectMcp, type McpOptions, type McpTools } from './connect.js';
