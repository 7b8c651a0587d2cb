import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { messageOf } from '../core/errors.js';
import { InputError, readText } from '../core/files.js';
import { parseJsonc } from '../core/jsonc.js';
import { SANDBOX_MODES } from '../core/runtime.js';
import { sortKeys } from '../schema/arrange.js';
import { PINNED_FILES, type Snapshot } from './snapshot.js';

/** Users keep these folders, so every later release must read every earlier format. */
const FORMAT = 1;
const REPAIR = 'Restore it, or remove its folder and update.';
const MANIFEST = 'manifest.json';

const manifestSchema = z.object({
  format: z.literal(FORMAT),
  options: z.object({
    sdk: z.enum(['auto', 'full', 'index']),
    retainState: z.boolean().optional(),
    packages: z.array(z.string()).optional(),
    timeout: z.number().positive().optional(),
    /** Its path is not kept, since that differs between machines. */
    workspace: z.literal(true).optional(),
    sandbox: z.enum(SANDBOX_MODES).optional(),
    network: z.boolean().optional(),
  }),
  tools: z.array(z.tuple([z.string(), z.string()])),
});

/** The command line's flags at the last update, so that a check need not repeat them. */
export type StoredOptions = z.output<typeof manifestSchema>['options'];

export function storedLanguages(dir: string): string[] {
  return statSync(dir, { throwIfNoEntry: false })?.isDirectory()
    ? readdirSync(dir)
        .filter((name) => existsSync(join(dir, name, MANIFEST)))
        .sort()
    : [];
}

export function readOptions(dir: string, language: string): StoredOptions | undefined {
  return readManifest(join(dir, language))?.options;
}

export function readGolden(dir: string, language: string): Snapshot | undefined {
  const folder = join(dir, language);
  const manifest = readManifest(folder);
  if (manifest === undefined) return undefined;
  // A prompt never holds a carriage return, so any here came from Git or an editor.
  const files = PINNED_FILES.map((name) => [
    name,
    readText(join(folder, name)).replace(/\r\n?/g, '\n').replace(/\n*$/, '\n'),
  ]);
  return { files: Object.fromEntries(files), digests: Object.fromEntries(manifest.tools) };
}

export function writeGolden(dir: string, language: string, { files, digests }: Snapshot, options: StoredOptions): void {
  const folder = join(dir, language);
  // Files that are not ours, or that a newer release wrote, are not written over.
  const foreign = readManifest(folder) === undefined && PINNED_FILES.find((name) => existsSync(join(folder, name)));
  if (foreign)
    throw new InputError(`${join(folder, foreign)} exists, and is not a golden file. Choose another folder.`);
  if (statSync(dir, { throwIfNoEntry: false })?.isFile()) throw new InputError(`${dir} is a file. Name a folder.`);
  mkdirSync(folder, { recursive: true });
  const tools = Object.entries(sortKeys(digests) as object).map((entry) => `\n    ${JSON.stringify(entry)}`);
  const manifest = `{\n  "format": ${FORMAT},\n  "options": ${JSON.stringify(options)},\n  "tools": [${tools.join()}\n  ]\n}\n`;
  for (const [name, text] of Object.entries({ [MANIFEST]: manifest, '.gitattributes': '* -text\n', ...files })) {
    writeFileSync(join(folder, name), text);
  }
}

function readManifest(folder: string): z.output<typeof manifestSchema> | undefined {
  const file = join(folder, MANIFEST);
  if (!existsSync(file)) return undefined;
  let value: unknown;
  try {
    value = parseJsonc(readText(file), file).value;
  } catch (error) {
    throw new InputError(`${messageOf(error)} ${REPAIR}`);
  }
  const parsed = manifestSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  const newer = Number((value as { format?: unknown } | null)?.format) > FORMAT;
  throw new InputError(
    `${file} ${newer ? 'was written by a newer polyptc. Upgrade to read it.' : `is not a golden manifest. ${REPAIR}`}`,
  );
}
