import { ProtocolError } from '@modelcontextprotocol/client';
import { isRecord } from '../../core/json/value.js';
import type { Schema, Tool, ToolContext } from '../../tools/define.js';
import type { ToolOrigin } from '../../tools/origin.js';
import { noteIfStray } from '../results.js';
import { callOf, toolName } from '../source.js';
import type { Caller, Listed } from './calls.js';
import type { Result } from './client.js';
import type { Link } from './link.js';
import { describeListed } from './listed.js';
import { listAll } from './pages.js';
import { errorText, rawFrom, rawResult, resourceValue, resultValue } from './results.js';

export function toTool(listed: Listed, caller: Caller, origin: ToolOrigin): Tool {
  const described = describeListed(listed) as Omit<Tool, 'execute'>;
  const name = toolName(origin.name, listed.name);

  async function call(args: unknown, context: ToolContext): Promise<{ result: Result; value: unknown }> {
    const result = await caller.callTool(listed, callOf(name, args, context), context);
    const { resultType: _, ...data } = result;
    if (result.isError === true) throw Object.assign(new Error(errorText(result)), { data });
    const note = (text: string): void => context.note(`Note: ${name} ${text}`);
    const value = resultValue(result, note);
    await noteIfStray(
      name,
      described.output && (listed.outputSchema as Schema),
      result.structuredContent ?? value,
      context,
    );
    return { result, value };
  }

  return {
    ...described,
    name,
    description: origin.mask?.(described.description) ?? described.description,
    origin,
    enforcesOutput: false,
    execute: async (args, context) => (await call(args, context)).value,
    async executeRaw(args, context) {
      const { result, value } = await call(args, { ...context, note() {} });
      return { value, raw: rawResult(result), rebuild: rawFrom };
    },
  };
}

/** The tool behind `sdk.resources` and `sdk.read`. */
export function resourceReader(caller: Caller, origin: ToolOrigin): Tool<{ uri?: string }> {
  const name = toolName(origin.name, 'resources');

  async function list({ client }: Link, { signal, note }: ToolContext): Promise<unknown[]> {
    const pagesOf = (method: string, key: string) =>
      listAll(client, method, key, signal).catch((error) => {
        // A server may have only one of the two lists.
        if (error instanceof ProtocolError && error.code === -32601) return { items: [] as unknown[], isCut: false };
        throw error;
      });
    const lists = await Promise.all([
      pagesOf('resources/list', 'resources'),
      pagesOf('resources/templates/list', 'resourceTemplates'),
    ]);
    if (lists.some(({ isCut }) => isCut)) note(`Note: the list from ${name} did not end, and was cut short.`);
    const items = lists.flatMap(({ items }) => items.filter(isRecord));
    return items.map((item) => ({ uri: item.uriTemplate, ...item, server: origin.name }));
  }

  return {
    name,
    description: 'Lists the resources of its server, or reads one.',
    parameters: { type: 'object', properties: { uri: { type: 'string' } } },
    isConcurrencySafe: true,
    readsResources: true,
    origin,
    async execute(args, context) {
      const call = callOf(name, args, context);
      if (args.uri !== undefined) return resourceValue(await caller.readResource(args.uri, call, context));
      return caller.connection.request({ call, send: (link) => list(link, context) }).catch((error) => {
        context.note(`Note: ${name} could not be listed.`);
        throw error;
      });
    },
  };
}
