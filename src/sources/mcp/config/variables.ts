import { homedir } from 'node:os';
import { basename, resolve, sep } from 'node:path';
import { readText } from '../../../core/files.js';

export type Fail = (at: readonly PropertyKey[], cause: string) => Error;

const REFERENCE = /\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}|\$([A-Z_][A-Z0-9_]*)\b/g;

/** Fills in the variables of one config entry, and remembers those that came from outside it. */
export class Variables {
  readonly used: Record<string, string> = {};
  /** The entry's own `env`. A command such as `mcp-remote` or `sh -c` fills those into its arguments by itself. */
  own: Record<string, string> = {};
  readonly #builtIn: Map<string, string>;

  constructor(
    private readonly project: string,
    private readonly fail: Fail,
  ) {
    const [workspaceFolder, workspaceFolderBasename] = [project, basename(project)];
    const names = { workspaceFolder, workspaceFolderBasename, userHome: homedir(), pathSeparator: sep, '/': sep };
    this.#builtIn = new Map(Object.entries(names));
  }

  fill(text: string, ...at: PropertyKey[]): string {
    return withHome(text).replace(REFERENCE, (whole, braced?: string, fallback?: string, bare?: string) => {
      const name = (braced ?? bare) as string;
      if (name.startsWith('input:'))
        throw this.fail(at, `${whole} asks an editor for a value. Use \${env:NAME}, and set NAME.`);
      if (name.startsWith('file:')) return this.#use('secret', readText(this.path(name.slice(5))).trim());
      if (this.#builtIn.has(name)) return this.#builtIn.get(name) as string;
      if (
        at[0] === 'args' &&
        Object.hasOwn(this.own, name) &&
        this.own[name] !== process.env[name] &&
        !whole.startsWith('${env:') &&
        fallback === undefined
      )
        return whole;
      if (fallback !== undefined) return this.#use(name, process.env[name] || fallback);
      // A password may hold a dollar sign.
      const mayBeText = bare !== undefined && process.env[name] === undefined && !/^(Bearer )?\$\w+$/.test(text);
      return mayBeText ? whole : this.get(name, ...at);
    });
  }

  get(name: string, ...at: PropertyKey[]): string {
    const value = process.env[name];
    if (value === undefined) throw this.fail(at, `the environment variable ${name} is not set.`);
    return this.#use(name, value);
  }

  path(text: string, ...at: PropertyKey[]): string {
    return resolve(this.project, this.fill(text, ...at));
  }

  #use(name: string, value: string): string {
    this.used[name in this.used && this.used[name] !== value ? `${Object.keys(this.used).length} ${name}` : name] =
      value;
    return value;
  }
}

function withHome(text: string): string {
  return text.replace(/^(--?[\w-]+=)?~(?=$|[/\\])/, (_, flag = '') => flag + homedir());
}
