import { hideSecrets } from '../tools/origin.js';
import { credentialsIn, type Named } from './credentials.js';

// Each one costs a search of all that is shown.
const MOST_RECENT = 1000;

/** A source's credentials, and how to hide them. */
export class Secrets {
  readonly #fixed: string[];
  /** Those that came with calls, and when each last did. The oldest is first. */
  readonly #recent = new Map<string, number>();
  /** Longest first, in case one holds another. */
  #all: string[] = [];
  #distinctive: string[] = [];

  constructor(fixed: readonly Named[]) {
    this.#fixed = formsOf(fixed);
    this.#sort();
  }

  get isEmpty(): boolean {
    return this.#all.length === 0;
  }

  /** Takes in what a call is about to send, such as one user's headers. */
  addNamed(entries: readonly Named[]): void {
    const [recent, before] = [this.#recent, this.#recent.size];
    for (const form of formsOf(entries)) {
      recent.delete(form);
      recent.set(form, performance.now());
    }
    if (recent.size === before) return;
    for (const form of recent.keys()) if (recent.size > MOST_RECENT) recent.delete(form);
    this.#sort();
  }

  /** For a program's output, and whatever else is shown. */
  readonly mask = (text: string): string => hideSecrets(this.#distinctive, text);

  readonly secretsSince = (time: number): string[] => {
    const used = Array.from(this.#recent).flatMap(([form, usedAt]) => (usedAt >= time ? form : []));
    return [...this.#fixed, ...used].filter(isDistinctive);
  };

  /** For our own messages about the server, and its standard error. */
  readonly maskMessage = (text: string): string => hideSecrets(this.#all, text);

  #sort(): void {
    this.#all = [...new Set([...this.#fixed, ...this.#recent.keys()])].sort((a, b) => b.length - a.length);
    this.#distinctive = this.#all.filter(isDistinctive);
  }
}

/** A server may quote a value inside JSON text, or in an address. */
function formsOf(entries: readonly Named[]): string[] {
  return entries
    .flatMap(credentialsIn)
    .flatMap((value) => [
      value,
      JSON.stringify(value).slice(1, -1),
      new URLSearchParams({ value }).toString().slice('value='.length),
    ]);
}

/** A short password may well be a plain word or a number, and masking that in all output would falsify it. */
function isDistinctive(form: string): boolean {
  return form.length >= 12 || (form.length >= 6 && /[a-z]/i.test(form) && /[^a-z_ -]/i.test(form));
}
