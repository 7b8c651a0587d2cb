import { setTimeout as sleep } from 'node:timers/promises';
import { ProtocolError, type RequestOptions } from '@modelcontextprotocol/client';
import type { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { ignore, onAbort } from '../../core/async.js';
import { messageOf } from '../../core/errors.js';
import type { Result } from './client.js';
import { mayPass } from './failures.js';
import type { Link } from './link.js';
import { answerAll, type Elicit } from './questions.js';

type Task = Awaited<ReturnType<TasksClientExtension['get']>>;

const POLL_MS = 1000;
const FIRST_RETRY_MS = 100;
const MOST_RETRIES = 5;

/** Since 2026, a task is polled. */
export async function awaitTask({ tasks }: Link, id: string, signal: AbortSignal, elicit?: Elicit): Promise<Result> {
  if (tasks === undefined) throw new Error('it answered with a task, which was not offered.');
  const task = await follow(tasks, id, signal, elicit).catch((error) => {
    tasks.cancel(id).catch(ignore);
    return lostTrack(error);
  });
  if (task.status === 'completed') return task.result;
  const why = task.status === 'failed' ? messageOf(task.error) : task.statusMessage;
  return { isError: true, content: [{ type: 'text', text: `Its task ended as ${task.status}. ${why ?? ''}`.trim() }] };
}

/** The SDK's own `waitFor` gives up at the first poll that fails, though the task goes on. */
async function follow(tasks: TasksClientExtension, id: string, signal: AbortSignal, elicit?: Elicit): Promise<Task> {
  const answered = new Set<string>();
  const poll = (retries: number): Promise<Task> =>
    tasks.get(id, { signal }).catch(async (error) => {
      if (retries === MOST_RETRIES || !mayPass(error)) throw error;
      await sleep(FIRST_RETRY_MS * 2 ** retries, undefined, { signal });
      return poll(retries + 1);
    });
  for (;;) {
    const task = await poll(0);
    if (task.status !== 'working' && task.status !== 'input_required') return task;
    const open = Object.entries(task.status === 'input_required' ? task.inputRequests : {});
    const fresh = open.filter(([key]) => !answered.has(key) && answered.add(key));
    if (fresh.length > 0) await tasks.update(id, await answerAll(Object.fromEntries(fresh), elicit));
    await sleep(task.pollIntervalMs ?? POLL_MS, undefined, { signal });
  }
}

/** In 2025, a task's result is one more request, which is answered when the task ends. */
export async function awaitOlderTask({ client }: Link, taskId: unknown, options: RequestOptions): Promise<Result> {
  const stopListening = onAbort(options.signal, () => void client.ask('tasks/cancel', { taskId }).catch(ignore));
  return client
    .ask('tasks/result', { taskId }, options)
    .catch((error) => (error instanceof ProtocolError ? Promise.reject(error) : lostTrack(error)))
    .finally(stopListening);
}

/** The task exists, so nothing in this error may suggest that the call can be sent again. */
function lostTrack(error: unknown): never {
  throw new Error(`its task could not be followed: ${messageOf(error)}`);
}
