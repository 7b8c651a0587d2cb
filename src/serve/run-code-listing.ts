import type { Tool as ListedTool } from '@modelcontextprotocol/server';
import { type ModelTool, type PtcExecutor, renderPrompt } from '../index.js';

type Request = ReturnType<PtcExecutor['renderRequest']>;

// Some clients keep only the first 2,048 characters of a description.
const MAX_DESCRIPTION_CHARS = 2000;
const LOOKUP =
  'Before you use a tool, run the one-line program `await sdk.describe(["name"])` for its declaration. ' +
  '`await sdk.search("keywords")` finds tools, and `await sdk.search("")` lists them all.';

/** `run_code` as an entry of `tools/list`. `sealed`: a program by itself can change and reach nothing. */
export function listRunCode(request: Request, sealed: boolean): ListedTool {
  const { tools } = request;
  const { name, description, parameters } = renderPrompt({ ...request, tools: [] }).tools[0] as ModelTool;
  const readOnly = sealed && !tools.some((tool) => tool.hasEffects ?? !tool.isConcurrencySafe);
  return {
    name,
    description: describe(description, request),
    inputSchema: parameters,
    annotations: {
      readOnlyHint: readOnly,
      destructiveHint: !readOnly,
      idempotentHint: false,
      openWorldHint: !sealed || tools.length > 0,
    },
  };
}

function describe(description: string, request: Request): string {
  const { tools } = request;
  // Each declaration takes more than ten characters, so a long list need not be rendered to be ruled out.
  if (tools.length < MAX_DESCRIPTION_CHARS / 10) {
    const whole = `${description}\n\n${renderPrompt({ ...request, sdk: 'full' }).sections.at(-1)?.text}`;
    if (whole.length <= MAX_DESCRIPTION_CHARS) return whole;
  }
  let text = `${description} ${LOOKUP} A failed call raises ToolCallError.\n\nTools:`;
  for (const [index, { name }] of tools.entries()) {
    const entry = ` ${JSON.stringify(name)}`;
    if (text.length + entry.length > MAX_DESCRIPTION_CHARS - 20) return `${text} and ${tools.length - index} more`;
    text += entry;
  }
  return text;
}
