import { checkJson } from '../core/json/check.js';
import { isAttachment } from '../core/json/pack.js';
import type { Schema, ToolContext } from '../tools/define.js';
import { validate } from '../tools/validate.js';

/** A source's result is delivered whatever its shape, and the model is told if that is not the declared one. */
export async function noteIfStray(
  name: string,
  schema: Schema | undefined,
  value: unknown,
  { note }: Pick<ToolContext, 'note'>,
): Promise<void> {
  if (schema === undefined || (await fits(schema, value))) return;
  note(`Note: ${name} gave a result that does not match its declared type. The program got it as it was.`);
}

async function fits(schema: Schema, value: unknown): Promise<boolean> {
  try {
    return (await validate(schema, value, checkJson(value, { isAttachment }).minBytes)).violations.length === 0;
  } catch {
    return false;
  }
}
