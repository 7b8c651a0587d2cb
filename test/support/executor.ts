import { onTestFinished } from 'vitest';
import { defineTool, PtcExecutor } from '../../src/index.js';
import { pick } from '../../src/testing/conformance/kit.js';

export { deferred } from '../../src/core/async.js';

export const tool = (name, execute, extra = {}) =>
  defineTool({ name, description: `The ${name} tool.`, parameters: { type: 'object' }, execute, ...extra });
export const readTool = (name, execute, extra = {}) => tool(name, execute, { isConcurrencySafe: true, ...extra });

export const effectTool = (name, execute, extra = {}) => tool(name, execute, { hasEffects: true, ...extra });

export const textOf = (result) => result.content.map((part) => part.text ?? '<image>').join('|');

export const untilCancelled = (signal) =>
  new Promise((_, reject) =>
    signal.aborted ? reject(signal.reason) : signal.addEventListener('abort', () => reject(signal.reason)),
  );

/** An executor, its events, and a short way to run one program on it. */
export function harness(ptcRuntime, tools, { config, ...ctx } = {}) {
  const executor = new PtcExecutor({ ptcRuntime, tools, ...ctx }, config);
  onTestFinished(() => executor.dispose());
  const events = [];
  executor.on('tool/ptc-dispatch-start', (event) => events.push({ type: 'start', ...event }));
  executor.on('tool/ptc-dispatch', (event) => events.push({ type: 'settle', ...event }));
  const call = (source, args = {}, id = 'c') => ({
    id,
    name: 'run_code',
    arguments: { code: pick(source, ptcRuntime.language), description: 'test', ...args },
  });

  async function run(source, { args, ...request } = {}) {
    const { results, ...rest } = await executor.execute({ calls: [call(source, args)], ...request });
    return { ...results[0], ...rest, text: textOf(results[0]) };
  }
  return { executor, events, call, run, trail: () => events.map(({ type, name }) => `${type} ${name}`) };
}

/** A program that submits these calls together, and returns their results. */
export const together = (...names) => [
  `return await asyncio.gather(${names.map((name) => `tools.${name}()`)})`,
  `return Promise.all([${names.map((name) => `tools.${name}()`)}])`,
];

/** A program that returns the message of its one call's error. */
export const errorOf = (python, typescript = python) => [
  `try:\n    await ${python}\nexcept ToolCallError as error:\n    return str(error)`,
  `try { await ${typescript} } catch (error) { if (error instanceof ToolCallError) return error.message }`,
];
