import { keepAlive } from '../core/async.js';
import { detached } from '../core/async-context.js';
import { removeTree } from '../core/remove-tree.js';
import type { PtcRunSpec, PtcRuntime } from '../core/runtime.js';
import { chooseBackend } from './backends/choose.js';
import type { Backend } from './backends/types.js';
import { createRoot } from './connection/folders.js';
import { executionInstructions } from './instructions.js';
import { forgetWorkerFiles } from './launch/worker-files.js';
import { type RuntimeOptions, resolveSettings, type Settings } from './options.js';
import { type ResolvedSpec, resolveRequest } from './resolve.js';
import type { Supervisor } from './supervisor.js';

export interface BuiltInRuntime extends PtcRuntime {
  readonly backend: Backend['name'];
  /** The version of the interpreter that runs programs. */
  readonly backendVersion: string;
}

/** Starts a backend, and resolves once a confined worker is waiting for the first run. */
export async function createRuntime(options: RuntimeOptions): Promise<BuiltInRuntime> {
  requireNode();
  return detached(() => start(options));
}

async function start(options: RuntimeOptions): Promise<BuiltInRuntime> {
  const settings = resolveSettings(options);
  const root = createRoot();
  // The rest of the runtime loads while the backend's processes start.
  const starting = Promise.all([chooseBackend(settings, root), import('./supervisor.js')]);
  const [backend, { Supervisor }] = await keepAlive(starting).catch(async (error) => {
    await removeRoot(root);
    throw error;
  });
  const supervisor = new Supervisor(backend, root, settings);
  await keepAlive(supervisor.warm(resolveRequest({ program: '', bindings: [] }, settings)));
  const runtime = assemble(settings, backend, supervisor, root);
  await backend.loadCompiler?.().catch(async (error) => {
    await runtime.dispose();
    throw error;
  });
  return runtime;
}

/** Workers are Node processes, started with Node's flags and confined as Node is. */
function requireNode(): void {
  const other = process.versions.bun ? 'Bun' : process.versions.deno ? 'Deno' : undefined;
  if (other)
    throw new Error(
      `${other} is not supported: polyptc's runtimes need Node.js 20.19 or later. Run this program with node.`,
    );
}

function removeRoot(root: string): Promise<void> {
  forgetWorkerFiles(root);
  return removeTree(root);
}

function assemble(settings: Settings, backend: Backend, supervisor: Supervisor, root: string): BuiltInRuntime {
  const resolved = new WeakSet<PtcRunSpec>();
  let hasRun = false;
  let disposal: Promise<void> | undefined;

  async function shutDown(): Promise<void> {
    await supervisor
      .dispose()
      .finally(() => backend.launcher.dispose())
      .finally(() => removeRoot(root));
  }

  function dispose(): Promise<void> {
    disposal ??= detached(() => keepAlive(shutDown()));
    return disposal;
  }

  return {
    language: settings.language,
    backend: backend.name,
    backendVersion: backend.version,
    isolation: 'process',
    programFormat: settings.retainState ? 'repl' : 'function-body',
    retainsState: settings.retainState,
    timeout: { defaultMs: settings.timeoutMs, maxMs: settings.maxTimeoutMs },
    sandboxMode: settings.sandboxMode,
    packages: settings.packages,
    executionInstructions: executionInstructions(settings),
    resolve(request) {
      const spec = resolveRequest(request, settings);
      resolved.add(spec);
      return spec;
    },
    async run(spec, observer) {
      if (disposal) throw new Error('This runtime is disposed. Create another.');
      if (!resolved.has(spec))
        throw new TypeError("run takes what this runtime's resolve returned: call run(resolve(request)).");
      hasRun = true;
      return supervisor.run(spec as ResolvedSpec, observer);
    },
    release: (owner) => detached(() => keepAlive(supervisor.release(owner))),
    holdsState: (owner) => supervisor.holdsState(owner),
    registerEnvironmentInitializer(program) {
      if (typeof program !== 'string') throw new TypeError('An environment initializer is a program, as a string.');
      if (hasRun || supervisor.runner.initializer !== undefined) {
        throw new Error('An environment initializer can be registered only once, and only before the first run.');
      }
      supervisor.runner.initializer = program;
    },
    dispose,
    [Symbol.asyncDispose]: dispose,
  };
}
