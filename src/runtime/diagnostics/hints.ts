import { missingFunction, spell } from '../../core/function-names.js';
import type { Cause, ErrorFacts } from '../../core/protocol/facts.js';
import type { RunMessage } from '../../core/protocol/messages.js';
import type { Spelling } from './spelling.js';

/** What the program was given and allowed. */
export type Permissions = Pick<RunMessage, 'namespaces' | 'mode' | 'network'>;

const MOST_LISTED = 20;
const NO_NETWORK = 'This program has no network. Reach the outside through its tools.';
const SQLITE_REFUSAL = /unable to open database file|attempt to write a readonly database/;

/** The next step after the mistakes that programs most often make. */
export function hintFor(
  { cause, denied, message }: ErrorFacts,
  run: Permissions,
  spelling: Spelling,
): string | undefined {
  if (run.mode === 'read-only' && SQLITE_REFUSAL.test(message)) {
    return `The workspace is read-only. To read a SQLite database in WAL mode, or to change one, copy it and any -wal file to ${spelling.scratchFolder}, and open the copy.`;
  }
  const hint = cause && hintForCause(cause, run, spelling);
  if (hint || !denied || !isConfined(run)) return hint;
  return `The sandbox (${run.mode}) may have refused this. Use a tool, or keep scratch files in ${spelling.scratchFolder}.`;
}

function hintForCause(cause: Cause, run: Permissions, spelling: Spelling): string | undefined {
  switch (cause.kind) {
    case 'unknown-name':
      return unknownName(cause.name, cause.isModule, run, spelling);
    case 'unknown-function': {
      const namespace = run.namespaces.find(({ global }) => global === cause.namespace);
      return namespace && missingFunction(namespace.global, cause.name, namespace.functions);
    }
    case 'hidden-namespace':
      return `A program made its own \`${cause.namespace}\`. \`${spelling.restoreGlobal(cause.namespace)}\` brings back the original.`;
    case 'key-as-attribute': {
      const keys = cause.otherKeys ? ` Its keys are ${listSome(cause.otherKeys) || 'none'}.` : '';
      return `This is a plain dict: write value["${cause.name}"].${keys}`;
    }
    case 'missing-module':
      return missingModule(cause.name, cause.installed, run, spelling);
    case 'needless-import':
      return `No import is needed: these are already there: ${listGlobals(run)}.`;
    case 'missing-await':
      return 'Await the call first: `(await call(...))`. Await it before you use any part of its result.';
    case 'await-outside-async':
      return `Declare the function ${spelling.declareAsync}, and await its calls.`;
    case 'tasks-required':
      return 'Wrap each call in asyncio.create_task(...).';
    case 'parsed-twice':
      return `This value is parsed already: use it as it is, without ${spelling.parseJson}.`;
    case 'bigint-in-json':
      return 'Show it with inspect(...), or convert it with String(...).';
    case 'byte-order-mark':
      return 'The file starts with a byte-order mark, which became part of this key. Read it with encoding="utf-8-sig".';
    case 'hidden-inspect':
      return '`import inspect` hides the built-in inspect(...). Remove the import.';
    case 'no-network':
      return isConfined(run) && !run.network ? NO_NETWORK : undefined;
    case 'no-processes':
      return isConfined(run)
        ? `This program cannot start processes. Use its tools or ${spelling.standardLibrary}.`
        : undefined;
    case 'out-of-memory':
      return 'The program ran out of memory. Work through the data in smaller pieces.';
  }
}

export function unknownName(name: string, isModule: boolean, run: Permissions, spelling: Spelling): string | undefined {
  const native = spelling.foreignNames.get(name);
  if (native) return `This is ${spelling.title}: write ${native}.`;
  const namespace = run.namespaces.find(({ functions }) => functions.includes(name));
  if (namespace) return `Write \`await ${spell(namespace.global, name)}(...)\`.`;
  if (isModule) return `Add \`${spelling.importModule(name)}\`.`;
  if (!/^[A-Z].*[a-z]/.test(name)) return undefined;
  return `If ${name} is a type from the SDK, it only describes data: pass a ${spelling.plainObject}.`;
}

function missingModule(name: string, installed: string[], run: Permissions, spelling: Spelling): string {
  if (!run.network && spelling.networkPackages.includes(name)) return NO_NETWORK;
  const popular = spelling.popularPackages.filter((each) => installed.includes(each));
  const available = [
    `${spelling.standardLibrary} (${spelling.standardModules}...)`,
    listSome([...new Set([...popular, ...installed])]),
    run.namespaces.length > 0 && `and with no import, ${listGlobals(run)}`,
  ];
  return `That module is absent, and nothing can be installed. Available: ${available.filter(Boolean).join('; ')}.`;
}

function isConfined({ mode }: Permissions): boolean {
  return mode !== 'danger-full-access';
}

function listGlobals({ namespaces }: Permissions): string {
  return listSome(namespaces.map(({ global }) => global)) || 'none';
}

function listSome(names: string[]): string {
  return names.slice(0, MOST_LISTED).join(', ') + (names.length > MOST_LISTED ? ', ...' : '');
}
