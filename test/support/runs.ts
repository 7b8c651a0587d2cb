import { deferred } from '../../src/core/async.js';
import { pick } from '../../src/testing/conformance/kit.js';

/** Like `runOn`, with an `observer` among the options. */
export function observedOn(runtime) {
  return (source, { tools = {}, observer, ...request } = {}) => {
    const bindings = [{ global: 'tools', functions: tools }];
    return runtime.run(runtime.resolve({ program: pick(source, runtime.language), bindings, ...request }), observer);
  };
}

/** A binding that stays open until `answer` is called. `called` resolves once it has had `count` calls. */
export function openCall(count = 1) {
  const [called, answer] = [deferred(), deferred()];
  const wait = () => {
    if (--count === 0) called.resolve();
    return answer.promise;
  };
  return { wait, called: called.promise, answer: answer.resolve };
}

export const WAIT = 'return await tools.wait()';
export const SPIN = ['await tools.started()\nwhile True: pass', 'await tools.started(); for (;;);'];

/** Starts a program that computes until `stop` is called, and resolves once it does. */
export async function startSpinning(run, request = {}) {
  const [caller, started] = [new AbortController(), deferred()];
  const result = run(SPIN, { tools: { started: () => started.resolve() }, signal: caller.signal, ...request });
  await started.promise;
  return () => {
    caller.abort();
    return result;
  };
}
