import { createHash } from 'node:crypto';
import { type Arrange, arrangeSchema } from '../schema/arrange.js';
import type { ToolSchema } from '../schema/catalog.js';

/** The same tools, with everything whose order means nothing in another order. */
export function shuffleTools(schemas: readonly ToolSchema[], seed: number): ToolSchema[] {
  let state = createHash('sha256').update(String(seed)).digest().readUInt32LE() || 1;
  function next(): number {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state;
  }
  const shuffle: Arrange = (items) =>
    items
      .map((item) => [next(), item] as const)
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  return shuffle([...schemas], String).map((tool) => ({
    ...tool,
    inputSchema: arrangeSchema(tool.inputSchema, shuffle),
    outputSchema: arrangeSchema(tool.outputSchema, shuffle),
  }));
}
