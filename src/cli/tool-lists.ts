import { InputError } from '../core/files.js';
import { globPattern } from '../core/glob.js';
import { isRecord } from '../core/json/value.js';
import { nearest } from '../core/nearest.js';
import type { PtcContext, ToolRegistry, ToolScope } from '../index.js';

export interface ListFlags {
  allow?: string[];
  deny?: string[];
  ask?: string[];
}

/** `--allow`, `--deny` and `--ask`. */
export class ToolLists {
  readonly scope: ToolScope;
  readonly #asks: ((name: string) => boolean) | undefined;
  #unmatched: { flag: string; glob: string }[];

  constructor(flags: ListFlags) {
    const globs = (flag: keyof ListFlags): string[] =>
      (flags[flag] ?? []).flatMap((list) => list.split(',')).map((glob) => glob.trim());
    const entries = (flag: keyof ListFlags) =>
      flags[flag] && globs(flag).map((glob) => (glob.includes('*') ? globPattern(glob) : glob));
    this.scope = { allow: entries('allow'), deny: entries('deny') };
    // `*` means each call that a program makes, and not the program too.
    const asked = globs('ask').map((glob) => ({ glob, pattern: globPattern(glob) }));
    this.#asks =
      flags.ask &&
      ((name) => asked.some(({ glob, pattern }) => (name === 'run_code' ? glob === name : pattern.test(name))));
    this.#unmatched = (['allow', 'deny', 'ask'] as const).flatMap((flag) =>
      globs(flag).map((glob) => ({ flag, glob })),
    );
  }

  /** `inner`, but hiding what the lists do too. A scope has one allow list, so where it has its own, ours denies the rest. */
  narrowing(inner: PtcContext['scope']): PtcContext['scope'] {
    const { allow, deny = [] } = this.scope;
    const sources = allow?.map((entry) => (typeof entry === 'string' ? globPattern(entry) : entry).source);
    const unlisted = sources ? [new RegExp(`^(?!${sources.join('|')})`, 's')] : [];
    return (agent) => {
      const own = inner?.(agent) ?? {};
      // The executor refuses a faulty scope, and says why.
      if (typeof own !== 'object' || Array.isArray(own) || 'then' in own || !Array.isArray(own.deny ?? [])) return own;
      return { ...own, allow: own.allow ?? allow, deny: [...(own.deny ?? []), ...deny, ...unlisted] };
    };
  }

  /** `inner`, but asking about the listed tools where that would allow them. */
  policy(inner: PtcContext['policy']): PtcContext['policy'] {
    if (this.#asks === undefined) return inner;
    return async (call) => {
      const answer = inner ? await inner(call) : 'allow';
      const isAllowed = (isRecord(answer) ? answer.decision : answer) === 'allow';
      return isAllowed && this.#asks?.(call.name) ? 'ask' : answer;
    };
  }

  /** A slip would leave a tool open, so each entry has to match something, unless it may be meant for an absent server. */
  findSlip(tools: ToolRegistry, absentServers: readonly string[]): InputError | undefined {
    const names = [...[...tools.visible(), ...tools.resourceReaders()].map(({ name }) => name), 'attach'];
    this.#unmatched = this.#unmatched.filter(({ flag, glob }) => {
      const pattern = globPattern(glob);
      return !(flag === 'ask' && glob === 'run_code') && !names.some((name) => pattern.test(name));
    });
    const slip = this.#unmatched.find(({ glob }) => !absentServers.some((server) => mayName(glob, `${server}__`)));
    if (slip === undefined) return undefined;
    const { flag, glob } = slip;
    const near = nearest(glob, names) ?? names.find((name) => name.endsWith(`__${glob}`));
    const hint = near ? `Did you mean ${near}?` : '`polyptc render --sdk index` lists them.';
    return new InputError(`--${flag} ${glob} matches no tool. ${hint}`);
  }

  get areAllMatched(): boolean {
    return this.#unmatched.length === 0;
  }
}

function mayName(glob: string, prefix: string): boolean {
  const [start = ''] = glob.split('*');
  return start.startsWith(prefix) || (start !== glob && prefix.startsWith(start));
}
