import * as z from 'zod';
import { parseOptions } from '../core/options.js';
import { MAX_RESULT_CHARS, PROMPT_OPTIONS, type PromptOptions } from '../prompt/options.js';

/** An executor's limits, and how it lays out its prompt. */
export interface PtcConfig extends Partial<PromptOptions> {
  /**
   * How many calls a program may attempt, for each minute of its timeout. One more ends it.
   * @default 1024
   */
  maxSubCallsPerMinute?: number;
  /**
   * How many concurrency-safe calls of one program overlap. 1 is serial.
   * @default 10
   */
  maxParallelSubCalls?: number;
  /**
   * Longer text in a result keeps its head and its tail, with a notice between them.
   * @default 40_000
   */
  maxResultChars?: number;
  /**
   * How long a cancelled tool is waited for before its outcome is called unknown.
   * @default 5000
   */
  cancelGraceMs?: number;
  /**
   * How long `approve` may take to answer before the call is denied.
   * @default 600_000
   */
  approvalTimeoutMs?: number;
  /**
   * How many idle agents keep their pinned prompt and their variables. The least recently used loses them.
   * @default 10_000
   */
  maxIdleAgents?: number;
  /**
   * With a store, how long a pause waits for its decisions before they count as denied.
   * @default 604_800_000, which is 7 days
   */
  pauseTimeoutMs?: number;
  /**
   * With a store, how long a finished batch is kept.
   * @default 604_800_000, which is 7 days
   */
  keepMs?: number;
  /**
   * Whether a program that is certain to fail, on an unknown tool or name or on its literal arguments, is refused before it runs.
   * @default true
   */
  check?: boolean;
}

export type Config = Readonly<Required<PtcConfig>>;

const WEEK_MS = 7 * 24 * 3_600_000;

const schema = z.strictObject({
  maxSubCallsPerMinute: z.int().positive().default(1024),
  maxParallelSubCalls: z.int().positive().default(10),
  maxResultChars: z.int().min(200).default(MAX_RESULT_CHARS),
  cancelGraceMs: z.int().positive().max(600_000).default(5000),
  // setTimeout fires at once past this.
  approvalTimeoutMs: z.int32().positive().default(600_000),
  maxIdleAgents: z.int().positive().default(10_000),
  pauseTimeoutMs: z.int().positive().default(WEEK_MS),
  keepMs: z.int().positive().default(WEEK_MS),
  check: z.boolean().default(true),
  ...PROMPT_OPTIONS,
});

export function resolveConfig(config: PtcConfig): Config {
  return parseOptions('executor config', schema, config);
}
