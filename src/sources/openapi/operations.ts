import { isRecord } from '../../core/json/value.js';
import { compareText } from '../../core/text.js';
import type { Keywords } from '../../schema/keywords.js';
import type { ApiDocument } from './document.js';

/** One method of one path. */
export interface Operation {
  /** Its `operationId`, or a name made for it. No other operation of the document has it. */
  id: string;
  method: string;
  path: string;
  tags: string[];
  /** The operation's object in the document, and that of its path. */
  node: Keywords;
  pathItem: Keywords;
}

// `fetch` refuses to send TRACE.
const METHODS = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch'];

/** Sorted, so that no name depends on how the document is arranged. */
export function listOperations(document: ApiDocument): Operation[] {
  const paths = document.object(document.root, 'paths', '"paths"');
  const operations = Object.keys(paths)
    .filter((path) => !path.startsWith('x-'))
    .sort(compareText)
    .flatMap((path) => {
      if (!path.startsWith('/'))
        throw document.fault(paths, path, `the path ${JSON.stringify(path)} must start with /.`);
      const pathItem = document.object(paths, path, 'a path');
      return METHODS.filter((method) => method in pathItem).map((method): Operation => {
        const node = document.object(pathItem, method, 'an operation');
        const tags = Array.isArray(node.tags) ? node.tags.map(String) : [];
        return { id: String(node.operationId ?? '').trim(), method: method.toUpperCase(), path, tags, node, pathItem };
      });
    });
  if (operations.length === 0) throw document.fault(document.root, 'paths', 'this document has no operations.');
  nameAll(operations);
  return operations;
}

function nameAll(operations: Operation[]): void {
  const taken = new Set<string>();
  const nameless = operations.filter(({ id }) => id === '' || taken.has(id) || !taken.add(id));
  for (const operation of nameless) {
    const words = operation.path.match(/[\p{L}\p{N}]+/gu) ?? [];
    operation.id = freeName([operation.id || [], operation.method.toLowerCase(), words].flat().join('_'), taken);
  }
}

/** Takes a name, with a number after it if it is taken already. */
export function freeName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let count = 2; taken.has(name); count++) name = `${wanted}_${count}`;
  taken.add(name);
  return name;
}

export function isRead({ method }: Pick<Operation, 'method'>): boolean {
  return method === 'GET' || method === 'HEAD';
}

export function describeOperation({ method, path, node }: Operation): string {
  const texts = [node.summary, node.description].flatMap((text) => (typeof text === 'string' && text.trim()) || []);
  return [...new Set(texts), `${method} ${path}${node.deprecated === true ? ' (deprecated)' : ''}`].join('\n');
}

/** The first server that the document names for an operation, or for all, if that is a whole URL. */
export function serverOf(document: ApiDocument, operation?: Operation): URL | undefined {
  const { root, url } = document;
  let address: string;
  if (document.isSwagger) {
    const { host, basePath = '/' } = root;
    const schemes = [operation?.node.schemes ?? root.schemes ?? (url ? new URL(url).protocol.slice(0, -1) : 'https')];
    address = `${host ? `${schemes.flat().includes('https') ? 'https' : 'http'}://${host}` : ''}${basePath}`;
  } else {
    const lists = [operation?.node.servers, operation?.pathItem.servers, root.servers];
    const { url: template = '/', variables } = lists.flat().find(isRecord) ?? {};
    address = String(template).replace(/\{([^{}]+)\}/g, (all, name) => Object(variables)[name]?.default ?? all);
  }
  const server = !address.includes('{') && URL.canParse(address, url) ? new URL(address, url) : undefined;
  return server && /^https?:$/.test(server.protocol) ? server : undefined;
}
