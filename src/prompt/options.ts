import * as z from 'zod';

/** The options that prompt bytes depend on. */
export const PROMPT_OPTIONS = {
  sdk: z.enum(['auto', 'full', 'index']).default('auto'),
  /** With `sdk: 'auto'`, longer declarations give way to an index. */
  maxSdkChars: z.int().positive().default(80_000),
};

export interface PromptOptions {
  sdk: 'auto' | 'full' | 'index';
  maxSdkChars: number;
}
