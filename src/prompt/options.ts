import * as z from 'zod';

/** The default of an executor's `maxResultChars`, which the prompt states. */
export const MAX_RESULT_CHARS = 40_000;

/** The options that prompt bytes depend on. */
export const PROMPT_OPTIONS = {
  sdk: z.enum(['auto', 'full', 'index']).default('auto'),
  maxSdkChars: z.int().positive().default(80_000),
};

export interface PromptOptions {
  /**
   * Whether the prompt holds the tools' declarations, or an index of them. `auto` goes by `maxSdkChars`.
   * @default 'auto'
   */
  sdk: 'auto' | 'full' | 'index';
  /**
   * With `sdk: 'auto'`, longer declarations give way to an index, and an index of over half this length to an overview.
   * @default 80_000
   */
  maxSdkChars: number;
}
