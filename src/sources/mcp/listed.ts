import { isRecord } from '../../core/json/value.js';
import type { Schema, Tool } from '../../tools/define.js';
import { declareImages } from './image-types.js';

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
    output: asSchema(declareImages(outputSchema)),
    isConcurrencySafe: readOnlyHint === true,
    hasEffects: readOnlyHint === false || (destructiveHint === true && readOnlyHint !== true) || undefined,
  };
}
