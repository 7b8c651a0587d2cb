import { ToolMessage } from '@langchain/core/messages';
import type { RunnableConfig } from '@langchain/core/runnables';
import type { StructuredToolInterface } from '@langchain/core/tools';
import { toJsonSchema } from '@langchain/core/utils/json_schema';
import { isStandardSchema } from '../core/standard-schema.js';
import type { Schema, Tool } from '../index.js';
import { fromBlocks } from './tool-values.js';

/** The tool's `locals` are the config of the call that holds the program. */
export function fromLangChainTool(tool: StructuredToolInterface): Tool {
  const { name, description } = tool;
  if (typeof tool.invoke !== 'function')
    throw new TypeError(`A program cannot call ${name}, which the provider runs. Pass it to the model directly.`);
  return {
    name,
    description,
    parameters: inputSchema(tool.schema),
    async execute(args, { callId, signal, locals }) {
      // LangChain would take these arguments for a whole call, and run the tool on others that no hook has seen.
      if (args.type === 'tool_call') throw new Error('LangChain reserves the argument type="tool_call".');
      // With no `toolCall` in the config, the result comes as it is, and not as the JSON text of a message.
      const { toolCall: _call, runName: _name, runId: _id, ...config } = locals;
      const result = await tool.invoke(args, { ...config, toolCallId: callId, signal } as RunnableConfig);
      if (result?.lg_name === 'Command')
        throw new Error(`${name} returned a Command, which a program cannot apply. The model must call it directly.`);
      if (!ToolMessage.isInstance(result)) return Array.isArray(result) ? fromBlocks(result) : result;
      if (result.status === 'error') throw new Error(result.text);
      return fromBlocks(result.content);
    },
  };
}

/** JSON Schema, since the tool parses its input itself and a transform must not run twice. */
function inputSchema(schema: StructuredToolInterface['schema']): Schema {
  const converter = isStandardSchema(schema) ? schema['~standard'].jsonSchema : undefined;
  const json = converter?.input({ target: 'draft-2020-12', libraryOptions: { unrepresentable: 'any' } });
  return { ...(json ?? toJsonSchema(schema)) };
}
