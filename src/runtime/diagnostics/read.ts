import * as z from 'zod';
import { decodeJson } from '../../core/json/codec.js';
import type { JsonValue } from '../../core/json/value.js';
import {
  type ErrorFacts,
  FACT_LIMITS,
  type FailMessage,
  type NoteMessage,
  PLAIN_CAUSES,
} from '../../core/protocol/facts.js';
import { SURVEY_LIMITS, type Survey } from '../../core/protocol/survey.js';
import { shorten } from '../../core/text.js';

const MOST_NAMES = 1000;
const MOST_NAME_CHARS = 200;

// Built at the first failure or note, so that a host whose programs succeed never pays for them.
let surveySchema: z.ZodType<Survey> | undefined;
let schemas: ReturnType<typeof buildSchemas> | undefined;

/** The facts in a `fail` frame. A program can write any frame, so this throws unless they have the right shape. */
export function readFailFacts(payload: Buffer): FailMessage {
  schemas ??= buildSchemas();
  return read(schemas.fail, payload, 'report of a failure');
}

/** The facts in a `note` frame, checked likewise. */
export function readNoteFacts(payload: Buffer): NoteMessage {
  schemas ??= buildSchemas();
  return read(schemas.note, payload, 'note');
}

/** The facts in a `survey` frame, checked likewise. */
export function readSurvey(payload: Buffer): Survey {
  surveySchema ??= buildSurveySchema();
  return read(surveySchema, payload, 'survey');
}

function read<Facts>(schema: z.ZodType<Facts>, payload: Buffer, what: string): Facts {
  const result = schema.safeParse(decodeJson(payload.toString()));
  if (result.success) return result.data;
  throw new Error(`its ${what} is malformed at ${['$', ...(result.error.issues[0]?.path ?? [])].join('.')}`);
}

// An honest program may have a name of any length, so long text is cut and not refused.
const text = (maxChars: number) => z.string().transform((value) => shorten(value, maxChars));
// The length is checked first: Zod would otherwise collect an issue for each item of a huge list.
const list = <Item>(item: z.ZodType<Item>, most: number, least = 0) =>
  z
    .custom<unknown[]>((value) => Array.isArray(value) && value.length >= least && value.length <= most)
    .pipe(z.array(item));

function buildSurveySchema(): z.ZodType<Survey> {
  const { entries, programChars } = SURVEY_LIMITS;
  const [line, name] = [z.int().nonnegative(), z.string().max(2 * programChars)];
  const computed = list(name, programChars);
  const literal = z.custom<JsonValue>().optional();
  return z.object({
    calls: list(z.object({ line, namespace: name, name, arguments: literal, computed }), entries),
    names: list(z.object({ line, name: text(MOST_NAME_CHARS), isModule: z.boolean() }), entries),
  });
}

function buildSchemas(): { fail: z.ZodType<FailMessage>; note: z.ZodType<NoteMessage> } {
  const name = text(MOST_NAME_CHARS);
  const names = list(name, MOST_NAMES);
  const count = z.int().nonnegative();
  // Python counts code points, each of which may be two UTF-16 units.
  const message = text(2 * FACT_LIMITS.messageChars);
  const source = text(2 * FACT_LIMITS.sourceChars);
  const frame = z.object({ file: name, line: count, function: name.optional(), source, count });
  const cause = z.discriminatedUnion('kind', [
    z.object({ kind: z.enum(PLAIN_CAUSES) }),
    z.object({ kind: z.literal('unknown-name'), name, isModule: z.boolean() }),
    z.object({ kind: z.literal('unknown-function'), namespace: name, name }),
    z.object({ kind: z.literal('hidden-namespace'), namespace: name }),
    z.object({ kind: z.literal('key-as-attribute'), name, otherKeys: names.optional() }),
    z.object({ kind: z.literal('missing-module'), name, installed: names }),
  ]);
  const error = (depth: number): z.ZodType<ErrorFacts> =>
    z.object({
      type: name.optional(),
      message,
      omittedChars: count.optional(),
      exitCode: message.optional(),
      frames: list(frame, FACT_LIMITS.frames),
      omittedFrames: count.optional(),
      syntax: frame.optional(),
      members: (depth < FACT_LIMITS.groupDepth
        ? list(error(depth + 1), FACT_LIMITS.errors)
        : list(z.never(), 0)
      ).optional(),
      omittedMembers: count.optional(),
      denied: z.boolean().optional(),
      cause: cause.optional(),
    });
  return {
    fail: z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('exception'), chain: list(error(0), FACT_LIMITS.errors, 1) }),
      z.object({ kind: z.literal('invalid-output'), fault: message }),
      z.object({ kind: z.literal('output-limit') }),
    ]),
    note: z.discriminatedUnion('kind', [
      z.object({
        kind: z.literal('uncalled-functions'),
        functions: list(z.object({ name, isAsync: z.boolean() }), MOST_NAMES, 1),
      }),
      z.object({
        kind: z.enum(['unawaited-calls', 'unfinished-tasks']),
        counts: list(z.tuple([name, count]), MOST_NAMES, 1),
        lines: list(count, MOST_NAMES).optional(),
      }),
      z.object({ kind: z.literal('failed-task'), type: name, message: name }),
      z.object({
        kind: z.literal('dropped-work'),
        work: list(z.enum(['interval', 'timer', 'abort-listener', 'call']), 4, 1),
      }),
      z.object({ kind: z.literal('unfinished-threads') }),
      z.object({ kind: z.literal('shown-promise'), line: count.optional() }),
    ]),
  };
}
