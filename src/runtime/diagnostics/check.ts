import { setImmediate } from 'node:timers/promises';
import { missingFunction } from '../../core/function-names.js';
import { FACT_LIMITS } from '../../core/protocol/facts.js';
import type { Survey } from '../../core/protocol/survey.js';
import type { RunOptions } from '../../core/runtime.js';
import { shorten } from '../../core/text.js';
import { Failure } from '../failure.js';
import { type Permissions, unknownName } from './hints.js';
import { type Language, SPELLINGS } from './spelling.js';

const TURN_MS = 10;

/** The failure of a program that was refused before it began. */
export class Refusal extends Failure {}

/** Judges what a worker found in a program, and words every line that is certain to fail. */
export async function judgeSurvey(
  { calls, names }: Survey,
  run: Permissions & { program: string },
  language: Language,
  check: NonNullable<RunOptions['check']>,
): Promise<Refusal | undefined> {
  const spelling = SPELLINGS[language];
  const faults = names.map(({ line, name, isModule }) => {
    const hint = unknownName(name, isModule, run, spelling);
    return { line, text: `${spelling.unboundName(name)}${hint ? `\nHint: ${hint}` : ''}` };
  });
  let turnStart = performance.now();
  for (const call of calls) {
    const { line, namespace, name } = call;
    const functions = run.namespaces.find(({ global }) => global === namespace)?.functions ?? [];
    const text = functions.includes(name) ? await check(call) : missingFunction(namespace, name, functions);
    // Validation holds the event loop, and a program has many calls.
    if (performance.now() - turnStart > TURN_MS) turnStart = await setImmediate().then(() => performance.now());
    if (text) faults.push({ line, text });
  }
  if (faults.length === 0) return undefined;
  const lines = run.program.split('\n');
  const entries = faults
    .sort((a, b) => a.line - b.line)
    .map(
      ({ line, text }) => `Line ${line}: ${shorten(lines[line - 1]?.trim() ?? '', FACT_LIMITS.sourceChars)}\n${text}`,
    );
  return new Refusal(
    'exception',
    ['These lines are certain to fail, so none of the program ran.', ...new Set(entries)].join('\n'),
  );
}
