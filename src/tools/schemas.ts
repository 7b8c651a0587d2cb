import type { StandardJSONSchemaV1 } from '@standard-schema/spec';
import { lazyRequire } from '../core/package.js';
import { isStandardSchema } from '../core/standard-schema.js';
import type { ToolSchema } from '../schema/catalog.js';
import { DATE_KEYWORD } from '../schema/keywords.js';
import type { Schema, Tool } from './define.js';
import { isZod3, type Zod3Schema } from './zod/v3.js';

const cache = new WeakMap<Tool, ToolSchema>();
const converted = { input: new WeakMap<object, unknown>(), output: new WeakMap<object, unknown>() };

/** A tool's schemas as JSON Schema. */
export function schemaOf(tool: Tool): ToolSchema {
  let schema = cache.get(tool);
  if (schema === undefined) {
    const { name, description, parameters, output } = tool;
    schema = {
      name,
      description,
      inputSchema: toJsonSchema(parameters, 'input'),
      outputSchema: toJsonSchema(output, 'output'),
      ...(tool.group && { group: tool.group }),
      ...(tool.origin && { origin: tool.origin }),
    };
    cache.set(tool, schema);
  }
  return schema;
}

export function toJsonSchema(schema: Schema | undefined, side: 'input' | 'output'): unknown {
  if (!isZod3(schema) && !isStandardSchema(schema)) return schema;
  const json = converted[side].get(schema) ?? convert(schema, side);
  converted[side].set(schema, json);
  return json;
}

function convert(schema: Zod3Schema | StandardJSONSchemaV1, side: 'input' | 'output'): unknown {
  if (isZod3(schema)) return zod3JsonSchema(schema, side);
  // zod and Valibot would throw on a rule that JSON Schema cannot state, such as `trim`.
  const libraryOptions = { unrepresentable: 'any', override: describeNative, errorMode: 'ignore' };
  return schema['~standard'].jsonSchema[side]({ target: 'draft-2020-12', libraryOptions });
}

function zod3JsonSchema(schema: Zod3Schema, side: 'input' | 'output'): unknown {
  const { zodToJsonSchema } = lazyRequire('zod-to-json-schema') as typeof import('zod-to-json-schema');
  return zodToJsonSchema(schema as never, {
    pipeStrategy: side,
    postProcess(json, given) {
      const { typeName, unknownKeys, effect } = given as {
        typeName: string;
        unknownKeys?: string;
        effect?: { type: string };
      };
      if (typeName === 'ZodDate') return { ...json, [DATE_KEYWORD]: true };
      if (side === 'output' && effect?.type === 'transform') return {};
      // As in zod 4's JSON Schema, an object that strips unknown keys says nothing of them.
      if (side === 'input' && unknownKeys === 'strip' && Object(json).additionalProperties === false)
        delete Object(json).additionalProperties;
      return json;
    },
  });
}

function describeNative(node: { zodSchema: { _zod: { def: { type: string } } }; jsonSchema: object }): void {
  const { type } = node.zodSchema._zod.def;
  if (type === 'bigint') Object.assign(node.jsonSchema, { type: 'integer', format: 'int64' });
  if (type === 'date') Object.assign(node.jsonSchema, { type: 'string', format: 'date-time', [DATE_KEYWORD]: true });
}
