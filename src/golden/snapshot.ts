import { encodeJson } from '../core/json/codec.js';
import { assemblePrompt, type PromptSource } from '../prompt/assemble.js';
import { digestOf } from '../prompt/sdk.js';

export const PINNED_FILES = ['prompt.txt', 'tools.json'] as const;

/** A prompt's bytes, and what tells which tool a changed one belongs to. */
export interface Snapshot {
  files: Record<(typeof PINNED_FILES)[number], string>;
  /** By tool name. They explain a difference, and never make one. */
  digests: Record<string, string>;
}

export function takeSnapshot(source: PromptSource): Snapshot {
  const { system, tools } = assemblePrompt(source);
  return {
    files: { 'prompt.txt': `${system}\n`, 'tools.json': `${encodeJson(tools, { indent: 2 })}\n` },
    digests: Object.fromEntries(source.sdk.schemas.map((schema) => [schema.name, digestOf(schema)])),
  };
}
