import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { rereading } from '../../renderers/registry.js';
import { codeOf, messageOf } from '../core/errors.js';
import { InputError, readText } from '../core/files.js';
import type { PtcContext, Tool } from '../index.js';

/** What a `--tools` module may export beside its tools. */
export type Rules = Pick<PtcContext, 'policy' | 'guards' | 'outputPolicy' | 'scope'>;

const reads = new Map<string, number>();

/** Gives a module's tools, and adds its rules to those of the modules before it. */
export async function importTools(file: string, rules: Rules): Promise<readonly Tool[]> {
  readText(file);
  // The query makes a second read run the module again, which is how an unstable one is caught.
  const url = pathToFileURL(resolve(file)).href;
  const count = (reads.get(url) ?? 0) + 1;
  reads.set(url, count);
  const loading = count === 1 ? import(url) : rereading(() => import(`${url}?read=${count}`));
  const loaded = await loading.catch((error) => {
    const fix =
      codeOf(error) === 'ERR_UNKNOWN_FILE_EXTENSION'
        ? ' Compile it to JavaScript, or use a Node that runs TypeScript.'
        : '';
    throw new InputError(`Cannot load ${file}: ${messageOf(error)}${fix}`);
  });
  // TypeScript marks a module that it has compiled to CommonJS, whose exports Node gives as the default.
  const exported = loaded.default?.__esModule ? loaded.default : loaded;
  const { default: tools, guards, scope } = exported;
  if (guards !== undefined) {
    if (!Array.isArray(guards)) throw new InputError(`${file} must export guards as a list of functions.`);
    rules.guards = [...(rules.guards ?? []), ...guards];
  }
  for (const name of ['policy', 'outputPolicy', 'scope'] as const) {
    const rule = name === 'scope' && typeof scope === 'object' ? () => scope : exported[name];
    if (rule === undefined) continue;
    if (typeof rule !== 'function') throw new InputError(`${file} must export ${name} as a function.`);
    if (rules[name]) throw new InputError(`${file} exports ${name}, and so does another module. Keep one.`);
    rules[name] = rule;
  }
  if (tools === undefined && ['policy', 'guards', 'outputPolicy', 'scope'].some((name) => name in exported)) return [];
  if (!Array.isArray(tools)) throw new InputError(`${file} must have a list of tools as its default export.`);
  return tools;
}
