import type { JsonValue } from '../json/value.js';

/** A longer program is not checked. python-worker/program/survey.py has the same numbers. */
export const SURVEY_LIMITS = { programChars: 100_000, entries: 200 } as const;

/** A function of a namespace that the program asks for, outside any guard. */
export interface SurveyedCall {
  line: number;
  namespace: string;
  name: string;
  /** The literal arguments. Absent if their keys are not known, or if the program might survive the call's failure. */
  arguments?: JsonValue;
  /** The keys of the other arguments, whose values are computed. */
  computed: string[];
}

/** The payload of a `survey` frame: what lies on the paths that a program does not guard. */
export interface Survey {
  calls: SurveyedCall[];
  /** The names that it reads, and that nothing binds. */
  names: { line: number; name: string; isModule: boolean }[];
}
