import { AsyncResource } from 'node:async_hooks';
import { enclosing, within } from '../../core/async-context.js';
import type { RunOptions } from '../../core/runtime.js';
import { RunNode } from '../admission/run-node.js';

/** Whoever asked for a run. Nothing else in the runtime holds their async context. */
export interface Caller {
  node: RunNode;
  observer?: RunOptions;
  /** Calls `work` in the async context in which the run was asked for, as a part of that run. */
  inContext<T>(work: () => T): T;
}

export function currentCaller(observer?: RunOptions): Caller {
  const node = new RunNode(enclosing(RunNode));
  const context = within(node, () => new AsyncResource('polyptc.run'));
  return { node, observer, inContext: (work) => context.runInAsyncScope(work) };
}
