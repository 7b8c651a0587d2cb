import { isBuiltin } from 'node:module';
import type { Compiled } from '../../src/core/protocol/compiled.js';
import type { Survey } from '../../src/core/protocol/survey.js';
import { sources } from './report.js';
import type { Run } from './run.js';

/**
 * What the host is to judge. Nothing if the program could only fail as it would anyway, before any call.
 * `offered` has the host's globals, which a program in a realm has and the worker does not.
 */
export function surveyOf(
  { request: { check, program }, targets }: Run,
  { survey }: Compiled,
  offered: object,
): Survey | undefined {
  if (!check || survey === undefined) return undefined;
  const earlier = [...sources.values()];
  const spaces = [...targets.keys()];
  if (!spaces.some((space) => [program, ...earlier].some((source) => source.includes(space)))) return undefined;
  // A retained function may add a global when it is called.
  const mayBeBoundLater = (name: string): boolean =>
    earlier.some((source) => source.includes('global') && source.includes(name));
  const names = survey.names
    .filter(({ name }) => !(name in globalThis || name in offered) && !mayBeBoundLater(name))
    .map((each) => ({ ...each, isModule: isBuiltin(each.name) }));
  const calls = survey.calls.filter(({ namespace }) => !Object.hasOwn(globalThis, namespace));
  const mentions = spaces.reduce((count, space) => count + program.split(space).length - 1, 0);
  return names.length > 0 || (calls.length > 0 && mentions > 1) ? { calls, names } : undefined;
}
