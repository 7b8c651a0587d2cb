import * as z from 'zod';
import { parseOptions } from '../core/options.js';
import { SANDBOX_MODES, type SandboxMode } from '../core/runtime.js';
import { DEFAULT_PYTHON } from './launch/find-python.js';

export interface RuntimeOptions {
  /** The language that programs are written in. */
  language: 'python' | 'typescript';
  /**
   * What runs programs. For Python, `auto` is `cpython` where it can be confined, and else `pyodide`.
   * @default 'auto'
   */
  backend?: 'auto' | 'cpython' | 'pyodide' | 'node';
  /**
   * CPython 3.10 or later. It also sets up the kernel's sandbox for `node` and `pyodide` workers.
   * @default 'python3'
   */
  pythonBin?: string;
  /**
   * Python modules to import ahead of runs.
   * @default []
   */
  preload?: readonly string[];
  /**
   * Python packages that programs may count on, and that the prompt names. CPython must have them, and
   * preloads them. Pyodide loads their wheels.
   * @default []
   */
  packages?: readonly string[];
  /**
   * The folder or URL that Pyodide's wheels come from.
   * @default Pyodide's own distribution
   */
  packageSource?: string;
  /**
   * Whether runs with the same `stateOwner` share their variables.
   * @default false
   */
  retainState?: boolean;
  /**
   * The deadline of a run that sets none. It counts from when the program has a worker.
   * @default 120_000
   */
  timeoutMs?: number;
  /**
   * The longest deadline that a run may set. It caps `timeoutMs` too.
   * @default 600_000
   */
  maxTimeoutMs?: number;
  /**
   * How long a run may wait to be admitted, for its owner's earlier runs, and for its process to start.
   * @default 60_000
   */
  queueTimeoutMs?: number;
  /**
   * The most that a run may give back: its output, plus its value or its error.
   * @default 1 MiB
   */
  maxOutputBytes?: number;
  /**
   * The size of one argument, result or program.
   * @default 64 MiB
   */
  maxMessageBytes?: number;
  /**
   * Each worker's memory, beyond what an idle Node or Pyodide holds.
   * @default 1024
   */
  maxMemoryMb?: number;
  /**
   * The size of a worker's scratch folder.
   * @default 1024
   */
  maxScratchMb?: number;
  /**
   * No run starts while this many compute. A run that waits for its calls is not counted.
   * @default 32
   */
  maxConcurrentRuns?: number;
  /**
   * How many runs may have a worker at once. Past that, a run queues, and one inside another run fails.
   * @default 256, or `maxConcurrentRuns` if that is more
   */
  maxWorkers?: number;
  /**
   * How many owners keep their variables between runs. The least recently used loses them first.
   * Between 6 and 64, it is also the most workers that wait as spares.
   * @default 256 on `cpython`, 64 on `node`, 16 on `pyodide`
   */
  maxIdleEnvironments?: number;
  /**
   * What a program may touch, unless its run has a `sandboxPolicy`.
   * @default 'read-only'
   */
  sandboxMode?: SandboxMode;
  /**
   * With `full`, a run fails as `sandbox-unavailable` where the kernel's sandbox cannot be had.
   * @default 'partial'
   */
  minEnforcement?: 'partial' | 'full';
}

const DEFAULT_MAX_WORKERS = 256;
const MIB = 2 ** 20;
// setTimeout fires at once past this.
const milliseconds = z
  .number()
  .positive()
  .max(2 ** 31 - 1);
// V8 holds no string of 512 MiB.
const bytes = z
  .int()
  .positive()
  .max(500 * MIB);

const schema = z
  .strictObject({
    language: z.enum(['python', 'typescript']),
    backend: z.enum(['auto', 'cpython', 'pyodide', 'node']).default('auto'),
    pythonBin: z.string().min(1).default(DEFAULT_PYTHON),
    preload: z.array(z.string().min(1)).readonly().default([]),
    packages: z
      .array(z.string().regex(/^[A-Za-z0-9][\w.-]*$/, 'expected the name of a package, with no version'))
      .readonly()
      .default([]),
    packageSource: z.string().min(1).optional(),
    retainState: z.boolean().default(false),
    timeoutMs: milliseconds.default(120_000),
    maxTimeoutMs: milliseconds.default(600_000),
    queueTimeoutMs: milliseconds.default(60_000),
    maxOutputBytes: bytes.default(MIB),
    maxMessageBytes: bytes.default(64 * MIB),
    maxMemoryMb: z.int().min(32).default(1024),
    maxScratchMb: z.int().positive().default(1024),
    maxConcurrentRuns: z.int().positive().default(32),
    maxWorkers: z.int().positive().optional(),
    maxIdleEnvironments: z.int().positive().optional(),
    sandboxMode: z.enum(SANDBOX_MODES).default('read-only'),
    minEnforcement: z.enum(['partial', 'full']).default('partial'),
  })
  .refine(({ language, backend }) => backend === 'auto' || (backend === 'node') === (language === 'typescript'), {
    message: 'python runs on the backends cpython and pyodide, and typescript on node',
  })
  .refine(({ language, preload }) => language === 'python' || preload.length === 0, {
    message: 'preload names Python modules, and the language is typescript',
  })
  .refine(({ language, packages }) => language === 'python' || packages.length === 0, {
    message: 'packages names Python packages, and the language is typescript',
  }) satisfies z.ZodType<unknown, RuntimeOptions>;

export type Settings = Readonly<z.output<typeof schema> & { maxWorkers: number }>;

export function resolveSettings(options: RuntimeOptions): Settings {
  const settings = parseOptions('runtime options', schema, options);
  return {
    ...settings,
    timeoutMs: Math.min(settings.timeoutMs, settings.maxTimeoutMs),
    maxWorkers: settings.maxWorkers ?? Math.max(DEFAULT_MAX_WORKERS, settings.maxConcurrentRuns),
  };
}
