import type { Tool as ListedTool } from '@modelcontextprotocol/server';
import { hasEffects } from '../executor/calls/group.js';
import { type PromptSource, sdkSection } from '../prompt/assemble.js';
import { runCodeParameters } from '../prompt/run-code-schema.js';
import { RUN_CODE, type Tool } from '../tools/define.js';

// Some clients keep only the first 2,048 characters of a description.
const MAX_DESCRIPTION_CHARS = 2000;
const LOOKUP =
  'Before you use a tool, run the one-line program `await sdk.describe(["name"])` for its declaration. ' +
  '`await sdk.search("keywords")` finds tools, and `await sdk.search("")` lists them all.';

/** `run_code` as an entry of `tools/list`. `sealed`: a program by itself can change and reach nothing. */
export function listRunCode(source: PromptSource, tools: readonly Tool[], sealed: boolean): ListedTool {
  const readOnly = sealed && !tools.some(hasEffects);
  return {
    name: RUN_CODE,
    description: describe(source),
    inputSchema: runCodeParameters(source.sdk.renderer, source.runtime),
    annotations: {
      readOnlyHint: readOnly,
      destructiveHint: !readOnly,
      idempotentHint: false,
      openWorldHint: !sealed || tools.length > 0,
    },
  };
}

function describe({ sdk, runtime, options }: PromptSource): string {
  const { description } = sdk.renderer.runCode;
  // Each declaration takes more than ten characters, so a long list need not be rendered to be ruled out.
  if (sdk.schemas.length < MAX_DESCRIPTION_CHARS / 10) {
    const whole = `${description} ${runtime.executionInstructions}\n\n${sdkSection(sdk, { ...options, sdk: 'full' })}`;
    if (whole.length <= MAX_DESCRIPTION_CHARS) return whole;
  }
  let text = `${description} ${LOOKUP} ${runtime.executionInstructions} A failed call raises ToolCallError.\n\nTools:`;
  for (const [index, { name }] of sdk.schemas.entries()) {
    const entry = ` ${JSON.stringify(name)}`;
    if (text.length + entry.length > MAX_DESCRIPTION_CHARS - 20)
      return `${text} and ${sdk.schemas.length - index} more`;
    text += entry;
  }
  return text;
}
