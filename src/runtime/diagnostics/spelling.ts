import type { FrameFacts } from '../../core/protocol/facts.js';

export type Language = 'python' | 'typescript';

/** Everything in a diagnostic that depends on the program's language. */
export interface Spelling {
  title: string;
  /** Python shows the outermost frame and the earliest error first. JavaScript shows them last. */
  oldestFirst: boolean;
  tracebackHeading: string[];
  chainSeparator: string;
  frame(frame: FrameFacts): string;
  repeats(count: number): string;
  exit(code: string): string;
  /** What to write for names that belong to the other language. */
  foreignNames: Map<string, string>;
  unboundName(name: string): string;
  importModule(name: string): string;
  restoreGlobal(name: string): string;
  declareAsync: string;
  parseJson: string;
  plainObject: string;
  scratchFolder: string;
  standardLibrary: string;
  standardModules: string;
  /** Packages that are only good for reaching the network. */
  networkPackages: string[];
  /** Installed packages that are listed ahead of the others. */
  popularPackages: string[];
}

export const SPELLINGS: Record<Language, Spelling> = {
  python: {
    title: 'Python',
    oldestFirst: true,
    tracebackHeading: ['Traceback (most recent call last):'],
    chainSeparator: '\n\nThat led to:\n\n',
    frame: (frame) => `File "${frame.file}", line ${frame.line}`,
    repeats: (count) => `${count} times`,
    exit: (code) => `the program exited with ${code}`,
    foreignNames: new Map(Object.entries({ true: 'True', false: 'False', null: 'None', console: 'print(...)' })),
    unboundName: (name) => `NameError: name '${name}' is not defined`,
    importModule: (name) => `import ${name}`,
    restoreGlobal: (name) => `del ${name}`,
    declareAsync: 'with `async def`',
    parseJson: 'json.loads',
    plainObject: 'dict',
    scratchFolder: 'tempfile.gettempdir()',
    standardLibrary: 'the standard library',
    standardModules: 'csv, statistics',
    networkPackages: ['requests', 'httpx', 'aiohttp', 'urllib3'],
    popularPackages: ['numpy', 'pandas', 'polars', 'scipy', 'sklearn', 'yaml', 'bs4', 'PIL'],
  },
  typescript: {
    title: 'TypeScript',
    oldestFirst: false,
    tracebackHeading: [],
    chainSeparator: '\nCaused by: ',
    frame: (frame) => `at ${frame.file}, line ${frame.line}`,
    // V8 records only the innermost frames.
    repeats: (count) => `at least ${count} times`,
    exit: (code) => `the program exited with code ${code}`,
    foreignNames: new Map(Object.entries({ True: 'true', False: 'false', None: 'null', print: 'console.log(...)' })),
    unboundName: (name) => `ReferenceError: ${name} is not defined`,
    importModule: (name) => `import ${name} from "node:${name}"`,
    restoreGlobal: (name) => `delete globalThis.${name}`,
    declareAsync: '`async`',
    parseJson: 'JSON.parse',
    plainObject: 'plain object',
    scratchFolder: 'os.tmpdir()',
    standardLibrary: "Node's own modules",
    standardModules: 'node:path, node:crypto',
    networkPackages: ['axios', 'node-fetch', 'got', 'undici'],
    popularPackages: [],
  },
};
