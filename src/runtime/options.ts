import * as z from 'zod';
import { parseOptions } from '../core/options.js';
import { SANDBOX_MODES } from '../core/runtime.js';

export const DEFAULT_PYTHON = 'python3';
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
    preload: z.array(z.string().min(1)).default([]),
    retainState: z.boolean().default(false),
    timeoutMs: milliseconds.default(120_000),
    maxTimeoutMs: milliseconds.default(600_000),
    maxOutputBytes: bytes.default(MIB),
    maxMessageBytes: bytes.default(64 * MIB),
    maxMemoryMb: z.int().min(32).default(1024),
    maxScratchMb: z.int().positive().default(1024),
    maxConcurrentRuns: z.int().positive().default(32),
    maxIdleEnvironments: z.int().positive().optional(),
    sandboxMode: z.enum(SANDBOX_MODES).default('read-only'),
    minEnforcement: z.enum(['partial', 'full']).default('partial'),
  })
  .refine(({ language, backend }) => backend === 'auto' || (backend === 'node') === (language === 'typescript'), {
    message: 'python runs on the backends cpython and pyodide, and typescript on node',
  })
  .refine(({ language, preload }) => language === 'python' || preload.length === 0, {
    message: 'preload names Python modules, and the language is typescript',
  });

export type RuntimeOptions = z.input<typeof schema>;
export type Settings = Readonly<z.output<typeof schema>>;

export function resolveSettings(options: RuntimeOptions): Settings {
  const settings = parseOptions('runtime options', schema, options);
  return { ...settings, timeoutMs: Math.min(settings.timeoutMs, settings.maxTimeoutMs) };
}
