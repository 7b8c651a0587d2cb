import assert from 'node:assert/strict';
import type { BindingFunction, FailureKind, PtcRunRequest, PtcRunResult, PtcRuntime } from '../../core/runtime.js';
import type { RuntimeOptions } from '../../runtime/options.js';

/** A program in both languages, Python first. One string serves for both. */
export type Source = string | readonly [python: string, typescript: string];

export interface RunOptions extends Partial<PtcRunRequest> {
  /** Added to `echo` and `fail` in the `tools` namespace. */
  tools?: Record<string, BindingFunction>;
}

export interface Subject {
  runtime: PtcRuntime;
  run(source: Source, options?: RunOptions): Promise<PtcRunResult>;
  /** A new, empty folder, removed after the case. */
  folder(): string;
}

export type CaseOptions = Pick<
  RuntimeOptions,
  'retainState' | 'maxOutputBytes' | 'maxMessageBytes' | 'maxIdleEnvironments'
>;

export interface Case {
  name: string;
  /** Without any, the case shares one default runtime with the others. */
  options?: CaseOptions;
  check(subject: Subject): Promise<void>;
}

export function pick(source: Source, language: string): string {
  return typeof source === 'string' ? source : source[language === 'python' ? 0 : 1];
}

export function runOn(runtime: PtcRuntime): Subject['run'] {
  return (source, { tools, ...request } = {}) => {
    const functions = { echo: (value: unknown) => value, fail: () => Promise.reject(new Error('it broke')), ...tools };
    const bindings = [
      { global: 'tools', functions, errorClass: { name: 'ToolCallError', memberNameProperty: 'toolName' } },
    ];
    return runtime.run(runtime.resolve({ program: pick(source, runtime.language), bindings, ...request }));
  };
}

export function succeeds(result: PtcRunResult): PtcRunResult {
  assert.deepEqual(result.error, undefined);
  return result;
}

export function fails(result: PtcRunResult, kind: FailureKind, message = /./): PtcRunResult {
  assert.equal(result.error?.kind, kind, result.error?.message ?? `The run succeeded, with ${result.logs}`);
  assert.match(result.error?.message ?? '', message);
  return result;
}

export function returns(name: string, source: Source, expected: unknown, options?: RunOptions): Case {
  return { name, check: async ({ run }) => assert.deepEqual(succeeds(await run(source, options)).value, expected) };
}

export function prints(name: string, source: Source, expected: string[], options?: RunOptions): Case {
  return { name, check: async ({ run }) => assert.deepEqual(succeeds(await run(source, options)).logs, expected) };
}

/** Runs `attempt`, and returns the text of what it raised. */
export function caught([python, typescript]: readonly [string, string]): Source {
  return [
    `try:\n    ${python}\nexcept Exception as error:\n    return str(error)`,
    `try { ${typescript} } catch (error) { return error.message }`,
  ];
}

export const SPIN_AFTER_START: Source = [
  'print("before")\nawait tools.started()\nwhile True:\n    try:\n        while True: pass\n    except BaseException: pass',
  'console.log("before"); await tools.started(); for (;;) try { for (;;); } catch {}',
];
