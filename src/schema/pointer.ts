import { isRecord } from '../core/json/value.js';

export function escapeStep(key: string): string {
  return /[~/]/.test(key) ? key.replaceAll('~', '~0').replaceAll('/', '~1') : key;
}

export function unescapeStep(step: string): string {
  return step.includes('~') ? step.replaceAll('~1', '/').replaceAll('~0', '~') : step;
}

/** Where a `$ref` leads inside its own schema. Nothing is ever fetched. */
export function locate(root: unknown, ref: string): { pointer: string; schema: unknown } | undefined {
  const id = isRecord(root) && typeof root.$id === 'string' ? root.$id.replace(/#$/, '') : '';
  const local = id !== '' && (ref === id || ref.startsWith(`${id}#`)) ? ref.slice(id.length) || '#' : ref;
  if (local !== '#' && !local.startsWith('#/')) return locateByName(root, local);
  let schema = root;
  let pointer: string;
  try {
    pointer = decodeURIComponent(local);
  } catch {
    pointer = local;
  }
  for (const key of pointer.split('/').slice(1).map(unescapeStep)) {
    if (typeof schema !== 'object' || schema === null || !Object.hasOwn(schema, key)) return undefined;
    schema = (schema as Record<string, unknown>)[key];
  }
  return isRecord(schema) || typeof schema === 'boolean' ? { pointer, schema } : undefined;
}

function locateByName(root: unknown, ref: string): { pointer: string; schema: unknown } | undefined {
  for (const section of ['$defs', 'definitions']) {
    const definitions = isRecord(root) && isRecord(root[section]) ? root[section] : {};
    for (const name of Object.keys(definitions).sort()) {
      const schema = definitions[name];
      if (isRecord(schema) && (schema.$id === ref || `#${schema.$anchor}` === ref)) {
        return { pointer: `#/${section}/${escapeStep(name)}`, schema };
      }
    }
  }
  return undefined;
}
