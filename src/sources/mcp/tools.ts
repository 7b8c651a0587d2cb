import { ToolImage } from '../../core/binding-values.js';
import { decodeJson, encodeJson } from '../../core/json/codec.js';
import { isRecord } from '../../core/json/value.js';
import type { Schema, Tool } from '../../tools/define.js';
import type { Connection } from './connection.js';

/** The name, description and schemas of an entry in a `tools/list` result. */
export function describeListed(listed: unknown): Omit<Tool, 'execute'> | undefined {
  if (!isRecord(listed) || typeof listed.name !== 'string') return undefined;
  const { name, description, inputSchema, outputSchema, annotations } = listed;
  const { readOnlyHint, destructiveHint } = isRecord(annotations) ? annotations : {};
  const asSchema = (schema: unknown): Schema | undefined =>
    isRecord(schema) || typeof schema === 'boolean' ? schema : undefined;
  return {
    name,
    description: typeof description === 'string' ? description : '',
    parameters: asSchema(inputSchema) ?? { type: 'object' },
    output: asSchema(outputSchema),
    isConcurrencySafe: readOnlyHint === true,
    hasEffects: readOnlyHint === false || (destructiveHint === true && readOnlyHint !== true) || undefined,
  };
}

export function toTool(described: Omit<Tool, 'execute'>, connection: Connection): Tool {
  return {
    ...described,
    name: `${connection.name}__${described.name}`,
    async execute(args, { signal }) {
      const result = await connection.request('tools/call', { name: described.name, arguments: args }, signal);
      if (result.isError === true) throw new Error(connection.masks.message(errorText(result)));
      return resultValue(result);
    },
  };
}

/** `structuredContent`, else the one content part, else the list of parts. */
function resultValue({ structuredContent, content }: Record<string, unknown>): unknown {
  if (structuredContent !== undefined && structuredContent !== null) return structuredContent;
  const parts = (Array.isArray(content) ? content : []).map(partValue);
  return parts.length === 1 ? parts[0] : parts;
}

function partValue(part: unknown): unknown {
  if (!isRecord(part)) return part;
  const { type, text, data, mimeType } = part;
  if (type === 'image' && typeof data === 'string') return new ToolImage({ mimeType: String(mimeType), data });
  if (type !== 'text' || typeof text !== 'string') return part;
  try {
    return /^\s*[[{]/.test(text) ? decodeJson(text) : text;
  } catch {
    return text;
  }
}

function errorText({ content, structuredContent }: Record<string, unknown>): string {
  const texts = (Array.isArray(content) ? content : []).map((part) =>
    typeof part?.text === 'string' ? part.text : part?.data ? `[${part.type}]` : encodeJson(part),
  );
  const details = structuredContent === undefined || structuredContent === null ? [] : [encodeJson(structuredContent)];
  return [...new Set([...texts, ...details])].join('\n') || 'The tool reported an error, with no details.';
}
