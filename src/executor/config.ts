import * as z from 'zod';
import { parseOptions } from '../core/options.js';
import { PROMPT_OPTIONS } from '../prompt/options.js';

const schema = z.strictObject({
  maxSubCallsPerMinute: z.int().positive().default(1024),
  maxParallelSubCalls: z.int().positive().default(10),
  maxResultChars: z.int().min(200).default(40_000),
  cancelGraceMs: z.int().positive().max(600_000).default(5000),
  ...PROMPT_OPTIONS,
});

export type PtcConfig = z.input<typeof schema>;
export type Config = Readonly<z.output<typeof schema>>;

export function resolveConfig(config: PtcConfig): Config {
  return parseOptions('executor config', schema, config);
}
