import { isRecord } from '../core/json/value.js';
import { SCHEMA_MAPS } from './arrange.js';
import type { Keywords } from './keywords.js';
import { escapeStep, unescapeStep } from './pointer.js';

export interface Located {
  /** From the root, so that every way to name one schema gives the same pointer. */
  pointer: string;
  schema: unknown;
}

/** The root, or a schema with an `$id`. References inside it start from it. */
export interface Resource extends Located {
  uri: string;
  anchors: Map<string, Located>;
  /** Its `$dynamicAnchor`s. A `$recursiveAnchor` is the one with no name. */
  dynamicAnchors: Map<string, Located>;
}

interface Index {
  top: Resource;
  byUri: Map<string, Resource>;
  owners: Map<unknown, Resource>;
}

const DATA = new Set(['const', 'enum', 'default', 'examples', 'example']);
const withInnerIds = new WeakMap<object, boolean>();
const indexes = new WeakMap<object, Index>();

/** Where a reference that stands in the schema `from` leads, inside `root`. Nothing is ever fetched. */
export function locate(root: unknown, ref: string, from: unknown): Located | undefined {
  if (!isRecord(root)) return undefined;
  // The usual reference needs no index, which takes longer to make than the schema does to read.
  if (ref.startsWith('#/') && !mayHaveInnerIds(root))
    return follow({ pointer: '#', schema: root }, splitReference(ref)[1]);
  const { top, byUri } = indexOf(root);
  const own = resourceOf(root, from);
  const [address, fragment] = splitReference(ref);
  const uri = resolveUri(address, own.uri);
  const resource = uri === own.uri ? own : byUri.get(uri);
  // Generators that paste one schema into another leave references that start from the outer one.
  return resource && (find(resource, fragment) ?? (address === '' ? find(top, fragment) : undefined));
}

/** Up to draft 7, what stands beside a `$ref` is ignored. A schema that names no draft is read as a later one. */
export function isOnlyReference(root: Keywords, schema: Keywords): boolean {
  return typeof schema.$ref === 'string' && /draft-0[3-7]/.test(String(root.$schema));
}

export function resourceOf(root: Keywords, schema: unknown): Resource {
  const { top, owners } = indexOf(root);
  return owners.get(schema) ?? top;
}

export function splitReference(ref: string): [address: string, fragment: string] {
  const hash = ref.indexOf('#');
  if (hash < 0) return [ref, ''];
  try {
    return [ref.slice(0, hash), decodeURIComponent(ref.slice(hash + 1))];
  } catch {
    return [ref.slice(0, hash), ref.slice(hash + 1)];
  }
}

function find(resource: Resource, fragment: string): Located | undefined {
  return fragment === '' || fragment.startsWith('/') ? follow(resource, fragment) : resource.anchors.get(fragment);
}

function follow(resource: Located, fragment: string): Located | undefined {
  let { schema } = resource;
  for (const key of fragment.split('/').slice(1).map(unescapeStep)) {
    if (typeof schema !== 'object' || schema === null || !Object.hasOwn(schema, key)) return undefined;
    schema = (schema as Keywords)[key];
  }
  return isRecord(schema) || typeof schema === 'boolean' ? { pointer: resource.pointer + fragment, schema } : undefined;
}

/** A schema may contain itself, so the search gives up after a while. */
function mayHaveInnerIds(root: Keywords): boolean {
  let steps = 100_000;
  function search(part: Keywords, depth: number): boolean {
    if (depth > 100 || --steps < 0) return true;
    for (const key in part) {
      const child = part[key];
      if (typeof child === 'string' && depth > 0 && (key === '$id' || key === 'id')) return true;
      if (typeof child === 'object' && child !== null && search(child as Keywords, depth + 1)) return true;
    }
    return false;
  }
  if (!withInnerIds.has(root)) withInnerIds.set(root, search(root, 0));
  return withInnerIds.get(root) as boolean;
}

function resolveUri(address: string, base: string): string {
  if (address === '') return base;
  return URL.canParse(address, base) ? new URL(address, base).href : address;
}

function indexOf(root: Keywords): Index {
  const known = indexes.get(root);
  if (known) return known;
  const [byUri, owners] = [new Map<string, Resource>(), new Map<unknown, Resource>()];
  const idKey = /draft-0[34]/.test(String(root.$schema)) ? 'id' : '$id';
  const open = (uri: string, place: Located): Resource => {
    const resource = { uri, anchors: new Map(), dynamicAnchors: new Map(), ...place };
    if (!byUri.has(uri)) byUri.set(uri, resource);
    return resource;
  };
  // Keys are sorted so that, of two schemas with one `$id`, the same one wins in whatever order they were written.
  const queue: [unknown, string, Resource][] = [[root, '#', open('schema://root/', { pointer: '#', schema: root })]];
  for (const [schema, pointer, outer] of queue) {
    if (Array.isArray(schema)) for (const [at, each] of schema.entries()) queue.push([each, `${pointer}/${at}`, outer]);
    if (!isRecord(schema) || owners.has(schema)) continue;
    const place = { pointer, schema };
    const id = schema !== root && isOnlyReference(root, schema) ? undefined : (schema[idKey] ?? schema.$id);
    const [address, fragment] = splitReference(typeof id === 'string' ? id : '');
    const resource = address === '' ? outer : open(resolveUri(address, outer.uri), place);
    owners.set(schema, resource);
    for (const name of [fragment, schema.$anchor, schema.$dynamicAnchor]) {
      if (typeof name === 'string' && !resource.anchors.has(name)) resource.anchors.set(name, place);
    }
    if (typeof schema.$dynamicAnchor === 'string') resource.dynamicAnchors.set(schema.$dynamicAnchor, place);
    if (schema.$recursiveAnchor === true) resource.dynamicAnchors.set('', place);
    for (const key of Object.keys(schema).sort()) {
      const child = schema[key];
      if (typeof child !== 'object' || DATA.has(key)) continue;
      const at = `${pointer}/${escapeStep(key)}`;
      if (!SCHEMA_MAPS.has(key) || !isRecord(child)) queue.push([child, at, resource]);
      else
        for (const name of Object.keys(child).sort()) queue.push([child[name], `${at}/${escapeStep(name)}`, resource]);
    }
  }
  const index = { top: owners.get(root) as Resource, byUri, owners };
  indexes.set(root, index);
  return index;
}
