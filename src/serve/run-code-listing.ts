import type { Tool as ListedTool } from '@modelcontextprotocol/server';
import { programGuide } from '../core/sections.js';
import { shorten } from '../core/text.js';
import { type ModelTool, type PtcExecutor, renderPrompt } from '../index.js';
import { briefSignatures, MAX_SHOWN_CHARS, toolNames } from '../prompt/brief.js';
import { resourceLookup } from '../prompt/origins.js';
import { schemasOf } from '../prompt/render.js';

type Request = ReturnType<PtcExecutor['renderRequest']>;

const LOOKUP =
  'For a declaration that you have not seen, print `await sdk.describe(["name", ...])` or `await sdk.search("keywords")`, ' +
  'in the program that takes your first look at the data. A call with wrong arguments is refused with its signature, ' +
  'so a plain one is worth a try. Results are plain values, and a failed call raises ToolCallError.';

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
  const whole = starting.length === 0 ? withSdk(description, request) : undefined;
  return {
    name,
    description: whole ?? withLookup(description, request, starting),
    inputSchema: whole ? parameters : withSignatures(parameters, request),
    annotations: {
      readOnlyHint: readOnly,
      destructiveHint: !readOnly,
      idempotentHint: false,
      openWorldHint: !sealed || tools.length + starting.length > 0,
    },
  };
}

function withSdk(description: string, request: Request): string | undefined {
  // Each declaration takes more than ten characters, so a long list need not be rendered to be ruled out.
  if (request.tools.length > MAX_SHOWN_CHARS / 10) return undefined;
  const whole = `${description}\n\n${programGuide(renderPrompt({ ...request, sdk: 'full' }))}`;
  return whole.length <= MAX_SHOWN_CHARS ? whole : undefined;
}

/** The description is full, and the instructions are sent before the servers start, so signatures go with `code`. */
function withSignatures(parameters: ModelTool['parameters'], { tools }: Request): ModelTool['parameters'] {
  const signatures = briefSignatures(schemasOf(tools));
  if (signatures === undefined) return parameters;
  const properties = parameters.properties as { code: { description: string } };
  const code = { ...properties.code, description: `${properties.code.description} ${signatures}` };
  return { ...parameters, properties: { ...properties, code } };
}

function withLookup(description: string, request: Request, starting: readonly string[]): string {
  const late = starting.length === 0 ? '' : ` The lookup also has the tools of ${shorten(starting.join(', '), 300)}.`;
  const resources = resourceLookup(request.resourceSources ?? []);
  const environment = renderPrompt({ ...request, tools: [] }).sections.find(({ name }) => name === 'tools:environment');
  const text = [[description, LOOKUP + late, ...resources].join(' '), environment?.text].filter(Boolean).join('\n\n');
  return `${text}\n\n${toolNames(schemasOf(request.tools), MAX_SHOWN_CHARS - text.length - 2)}`;
}
