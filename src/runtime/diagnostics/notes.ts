import type { DroppedWork, NoteMessage } from '../../core/protocol/facts.js';

const MOST_NAMES = 5;
const WORK_NAMES: Record<DroppedWork, string> = {
  interval: 'an interval',
  timer: 'a timer',
  'abort-listener': 'a listener of AbortSignal.timeout',
  call: 'a call',
};

/** A line for the output about something that a program set up and never did, so that it does not succeed in silence. */
export function describeNote(note: NoteMessage): string {
  switch (note.kind) {
    case 'uncalled-functions': {
      const { functions } = note;
      const subject = `${listSome(functions.map(({ name }) => name))} ${functions.length === 1 ? 'was' : 'were'}`;
      const entry = functions.find(({ name }) => name === 'main') ?? functions.at(-1);
      return `Note: ${subject} defined but never called. Add \`${entry?.isAsync ? 'await ' : ''}${entry?.name}(...)\`.`;
    }
    case 'unawaited-calls':
      return `Note: a call of ${listCounts(note.counts)} was never awaited and did not run.${addAwait(note.lines)}`;
    case 'shown-promise':
      return `Note: ${note.line ? `line ${note.line}` : 'the program'} showed a Promise, and not its result. Add \`await\` before the call.`;
    case 'unfinished-tasks':
      return `Note: the program ended before ${listCounts(note.counts)} finished. Await every task.`;
    case 'failed-task':
      return `Note: a task failed, and nothing awaited it: ${note.type}: ${note.message}`;
    case 'dropped-work': {
      const work = note.work.map((kind) => WORK_NAMES[kind]).join(' and ');
      return `Note: the program ended with ${work} still pending, and what was to follow did not run. Await work that must finish.`;
    }
    case 'unfinished-threads':
      return 'Note: the program ended before its threads finished. Join them.';
  }
}

function addAwait(lines: number[] = []): string {
  return lines.length === 0
    ? ''
    : ` Add \`await\` on line${lines.length > 1 ? 's' : ''} ${listSome(lines.map(String))}.`;
}

function listCounts(counts: [string, number][]): string {
  return listSome(counts.map(([name, count]) => (count === 1 ? name : `${name} (x${count})`)));
}

function listSome(names: string[]): string {
  return names.slice(0, MOST_NAMES).join(', ') + (names.length > MOST_NAMES ? ' and others' : '');
}
