// Other products' tools for running code, each given the benchmark's tools and called as its framework calls it.
import { experimental_createCodeModeTool as createVercelTool } from '@ai-sdk/code-mode';
import { toolDefinition } from '@tanstack/ai';
import { createCodeMode } from '@tanstack/ai-code-mode';
import { createNodeIsolateDriver } from '@tanstack/ai-isolate-node';
import { tool } from 'ai';

const schemasOf = ({ description, parameters, output }) => ({
  description,
  inputSchema: parameters,
  outputSchema: output,
});

/** QuickJS. Its default limits refuse 2,000 calls, and a result of 2 MB. */
export function vercel(tools) {
  const { execute } = createVercelTool(
    Object.fromEntries(tools.map((each) => [each.name, tool({ ...schemasOf(each), execute: each.execute })])),
    { executionPolicy: { maxBridgeRequests: 10_000, maxToolOutputBytes: 2 ** 25, memoryLimitBytes: 2 ** 28 } },
  );
  return (js) => () => execute({ js }, { toolCallId: 'c', messages: [] });
}

/** A V8 isolate inside the host. Its programs know `tools.add` as `external_add`. */
export function tanStack(tools) {
  const { execute } = createCodeMode({
    driver: createNodeIsolateDriver(),
    tools: tools.map((each) => toolDefinition({ name: each.name, ...schemasOf(each) }).server(each.execute)),
  }).tool;
  return (program) => {
    const typescriptCode = program.replaceAll('tools.', 'external_');
    return async () => {
      const { success, result, error } = await execute({ typescriptCode });
      if (!success) throw new Error(error.message);
      return result;
    };
  };
}
