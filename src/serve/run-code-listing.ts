import type { Tool as ListedTool } from '@modelcontextprotocol/server';
import { programGuide } from '../core/sections.js';
import { shorten } from '../core/text.js';
import { type ModelTool, type PtcExecutor, renderPrompt } from '../index.js';

type Request = ReturnType<PtcExecutor['renderRequest']>;

// Some clients keep only the first 2,048 characters of a description.
const MAX_DESCRIPTION_CHARS = 2000;
const LOOKUP =
  'Before you use a tool, run the one-line program `await sdk.describe(["name"])` for its declaration. ' +
  '`await sdk.search("keywords")` finds tools, and `await sdk.search("")` lists them all.';

/** `run_code`, then the direct tools. `sealed`: a program by itself can change and reach nothing. `starting` names sources whose tools are to come. */
export function listTools(request: Request, sealed: boolean, starting: readonly string[]): ListedTool[] {
  const direct = request.tools.filter((tool) => tool.direct);
  const listed = renderPrompt({ ...request, tools: direct })
    .tools.slice(1)
    .map(({ name, description, parameters }) => {
      const readOnlyHint = direct.some((tool) => tool.name === name && !(tool.hasEffects ?? !tool.isConcurrencySafe));
      return { name, description, inputSchema: parameters, annotations: { readOnlyHint } };
    });
  return [listRunCode(request, sealed, starting), ...listed];
}

function listRunCode(request: Request, sealed: boolean, starting: readonly string[]): ListedTool {
  const { tools } = request;
  const { name, description, parameters } = renderPrompt({ ...request, tools: [] }).tools[0] as ModelTool;
  const readOnly = sealed && starting.length === 0 && !tools.some((tool) => tool.hasEffects ?? !tool.isConcurrencySafe);
  return {
    name,
    description: describe(description, request, starting),
    inputSchema: parameters,
    annotations: {
      readOnlyHint: readOnly,
      destructiveHint: !readOnly,
      idempotentHint: false,
      openWorldHint: !sealed || tools.length + starting.length > 0,
    },
  };
}

function describe(description: string, request: Request, starting: readonly string[]): string {
  const { tools } = request;
  // Each declaration takes more than ten characters, so a long list need not be rendered to be ruled out.
  if (starting.length === 0 && tools.length < MAX_DESCRIPTION_CHARS / 10) {
    const whole = `${description}\n\n${programGuide(renderPrompt({ ...request, sdk: 'full' }))}`;
    if (whole.length <= MAX_DESCRIPTION_CHARS) return whole;
  }
  const late = starting.length === 0 ? '' : ` The lookup also has the tools of ${shorten(starting.join(', '), 300)}.`;
  const environment = renderPrompt({ ...request, tools: [] }).sections.find(({ name }) => name === 'tools:environment');
  let text = [`${description} ${LOOKUP}${late} A failed call raises ToolCallError.`, environment?.text, 'Tools:']
    .filter(Boolean)
    .join('\n\n');
  for (const [index, { name }] of tools.entries()) {
    const entry = ` ${JSON.stringify(name)}`;
    if (text.length + entry.length > MAX_DESCRIPTION_CHARS - 20) return `${text} and ${tools.length - index} more`;
    text += entry;
  }
  return text;
}
