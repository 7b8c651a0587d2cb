import { messageOf } from '../core/errors.js';
import { InputError } from '../core/files.js';
import type { StoredOptions } from '../golden/store.js';
import type { Tool } from '../index.js';
import type { PromptSource } from '../prompt/assemble.js';
import { originsOf } from '../prompt/origins.js';
import { promptSource, type RenderRequest } from '../prompt/render.js';
import { requireSource, type SourceFlags, withTools } from './sources.js';
import { deadlines } from './start-runtime.js';
import { type ListFlags, ToolLists } from './tool-lists.js';

export interface PromptFlags extends SourceFlags, ListFlags, Omit<Partial<StoredOptions>, 'workspace'> {
  /** Only whether there is one reaches the prompt. */
  workspace?: string | true;
}

type Offered = Pick<RenderRequest, 'resourceSources' | 'canAttach'> & { tools: readonly Tool[] };

/** The tools as they are now. Their servers are closed again, so they cannot be called. */
export function readTools(flags: PromptFlags): Promise<Offered> {
  requireSource(flags);
  // A prompt with a server missing would be wrong.
  const mcpOptions = { strict: true };
  return withTools({ ...flags, mcpOptions }, ({ tools, rules }) => {
    const lists = new ToolLists(flags);
    const slip = lists.findSlip(tools, []);
    if (slip) throw slip;
    const agent = {};
    tools.setScope(agent, lists.scope);
    const scope = rules.scope?.(undefined);
    return {
      tools: tools.visible(agent, scope),
      resourceSources: originsOf(tools.resourceReaders(agent, scope)),
      canAttach: tools.admits('attach', agent, scope),
    };
  });
}

export function sourceFor(
  offered: Offered,
  language: string,
  { sdk, retainState, packages, timeout, workspace, sandbox, network }: PromptFlags,
): PromptSource {
  try {
    return promptSource({
      language,
      ...offered,
      sdk,
      retainState,
      packages: language === 'python' ? packages : undefined,
      ...deadlines(timeout),
      workingDirectory: workspace,
      sandboxPolicy: { mode: sandbox, network },
    });
  } catch (error) {
    throw new InputError(messageOf(error));
  }
}
