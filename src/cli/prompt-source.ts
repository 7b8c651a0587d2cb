import { messageOf } from '../core/errors.js';
import { InputError } from '../core/files.js';
import type { Tool } from '../index.js';
import type { PromptSource } from '../prompt/assemble.js';
import type { PromptOptions } from '../prompt/options.js';
import { promptSource } from '../prompt/render.js';
import { requireSource, type SourceFlags, withTools } from './sources.js';

export interface PromptFlags extends SourceFlags {
  sdk?: PromptOptions['sdk'];
  retainState?: boolean;
  packages?: string[];
}

/** The tools as they are now. Their servers are closed again, so they cannot be called. */
export function readTools(flags: SourceFlags): Promise<readonly Tool[]> {
  requireSource(flags);
  // A prompt with a server missing would be wrong.
  const mcpOptions = { strict: true };
  return withTools({ ...flags, mcpOptions }, ({ tools, rules }) => tools.visible(undefined, rules.scope?.(undefined)));
}

export function sourceFor(
  tools: readonly Tool[],
  language: string,
  { sdk, retainState, packages }: PromptFlags,
): PromptSource {
  try {
    return promptSource({ language, tools, sdk, retainState, packages: language === 'python' ? packages : undefined });
  } catch (error) {
    throw new InputError(messageOf(error));
  }
}
