export * from '../renderers/kit/index.js';
export { renderers } from '../renderers/registry.js';
export type { AgentId } from './core/agent-id.js';
export { BindingRejection, ToolImage } from './core/binding-values.js';
export type { Content, ImageContent, TextContent } from './core/content.js';
export { OutcomeUnknownError } from './core/errors.js';
export type {
  AttachedFile,
  BindingFunction,
  BindingNamespace,
  FailureKind,
  PtcRunRequest,
  PtcRunResult,
  PtcRunSpec,
  PtcRuntime,
  RunControl,
  RunFailure,
  RunObserver,
  RunOptions,
  SandboxMode,
  SandboxPolicy,
} from './core/runtime.js';
export { type RunStore, StoreError } from './core/store.js';
export { CodeResetFailedError } from './executor/agent.js';
export type { PtcConfig } from './executor/config.js';
export type { PtcContext } from './executor/context.js';
export { BatchConflictError, UnknownBatchError } from './executor/durable/errors.js';
export { PtcExecutor } from './executor/executor.js';
export type {
  Approval,
  ApprovalRequest,
  Decision,
  Hooks,
  OutputDecision,
  ToolCall,
  ToolOutput,
} from './executor/hooks.js';
export type { ExecuteRequest, ResumeRequest } from './executor/requests.js';
export type {
  BatchResult,
  CallResult,
  CallStatus,
  CallSummary,
  ModelCall,
  PausedBatch,
  PendingApproval,
  RunFile,
  RunSummary,
} from './executor/results.js';
export type { Prompt, PromptSection } from './prompt/assemble.js';
export { type RenderRequest, renderPrompt } from './prompt/render.js';
export type { ModelTool, RunCodeArguments } from './prompt/run-code-schema.js';
export { type BuiltInRuntime, createRuntime } from './runtime/create.js';
export type { RuntimeOptions } from './runtime/options.js';
export type { ToolSchema } from './schema/catalog.js';
export type { SchemaWarning } from './schema/model.js';
export { bytesSchema, defineTool, imageSchema, type Schema, type Tool, type ToolContext } from './tools/define.js';
export { ToolRegistry } from './tools/registry.js';
export type { ToolScope } from './tools/scope.js';
export type {
  AdditionalContext,
  CallError,
  ErrorCode,
  PtcDispatchEvent,
  PtcDispatchStartEvent,
  PtcEvent,
  PtcEvents,
  PtcRunEndEvent,
  PtcRunOutputEvent,
  PtcRunStartEvent,
  RunError,
} from './types.js';
