export { connectOpenApi } from './sources/openapi/connect.js';
export type { OpenApiOptions } from './sources/openapi/options.js';
export type { SourceCall, ToolSource } from './sources/source.js';
