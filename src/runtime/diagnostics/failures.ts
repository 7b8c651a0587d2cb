import type { ErrorFacts, FailMessage } from '../../core/protocol/facts.js';
import { Failure } from '../failure.js';
import { hintFor, type Permissions } from './hints.js';
import { type Language, SPELLINGS } from './spelling.js';
import { formatChain } from './traceback.js';

const MOST_HINTS = 3;

/** Words what a worker reported. `denied` says whether the program failed on a refusal of access. */
export function describeFailure(
  facts: FailMessage,
  run: Permissions,
  language: Language,
): { failure: Failure; denied: boolean } {
  if (facts.kind !== 'exception') {
    // The run words its own output limit, which the value shares with everything that was printed.
    const message = facts.kind === 'invalid-output' ? `The returned value is not JSON: ${facts.fault}` : '';
    return { failure: new Failure(facts.kind, message), denied: false };
  }
  const spelling = SPELLINGS[language];
  const errors = facts.chain.flatMap(withMembers);
  // Hints come last, where they survive when a long diagnostic loses its middle.
  const hints = [...new Set(errors.flatMap((error) => hintFor(error, run, spelling) ?? []))].slice(0, MOST_HINTS);
  const lines = [formatChain(facts.chain, spelling), ...hints.map((hint) => `Hint: ${hint}`)];
  return { failure: new Failure('exception', lines.join('\n')), denied: errors.some(({ denied }) => denied) };
}

function withMembers(error: ErrorFacts): ErrorFacts[] {
  return [error, ...(error.members ?? []).flatMap(withMembers)];
}
