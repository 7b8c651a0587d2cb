import { isRecord } from '../../core/json/value.js';
import type { Tool, ToolContext } from '../../tools/define.js';
import type { ToolOrigin } from '../../tools/origin.js';
import type { Named } from '../credentials.js';
import { noteIfStray } from '../results.js';
import { Secrets } from '../secrets.js';
import { callOf, toolName } from '../source.js';
import type { ApiDocument } from './document.js';
import { type Place, readInputs } from './inputs.js';
import { describeOperation, isRead, type Operation, serverOf } from './operations.js';
import type { OpenApiOptions } from './options.js';
import { buildRequest } from './request.js';
import { failureOf, isFailure, publicHeaders, readBody } from './response.js';
import { type ApiResponse, send } from './send.js';
import { readSuccesses, Signatures } from './signature.js';

export function toTools(document: ApiDocument, operations: readonly Operation[], options: OpenApiOptions): Tool[] {
  const { headers = {} } = options;
  const baseUrl = options.baseUrl === undefined ? undefined : new URL(options.baseUrl);
  const home = baseUrl ?? serverOf(document);
  const fixed = typeof headers === 'function' ? {} : headers;
  const keys = { header: keyNames(document, 'header'), query: keyNames(document, 'query') };
  // A key's name may be any word, such as X-Shop, so the document says which they are.
  const sent = (values: object): Named[] => [
    ...Object.entries(values).map(([name, value]) => labelled(keys.header, name, value)),
    ...Array.from(home?.searchParams ?? [], ([name, value]) => labelled(keys.query, name, value)),
  ];
  const secrets = new Secrets([['', home?.href ?? ''], ...sent(fixed)]);
  const mayHaveSecrets = !secrets.isEmpty || typeof headers === 'function';
  const { mask, secretsSince } = secrets;
  const origin: ToolOrigin = { name: options.name, ...(mayHaveSecrets && { mask, secretsSince }) };
  const signatures = new Signatures(document);
  const ownHeaders = new Set([...Object.keys(fixed), ...keys.header].map((name) => name.toLowerCase()));
  const isSupplied = (place: Place, name: string): boolean =>
    place === 'header' ? ownHeaders.has(name.toLowerCase()) : place === 'query' && !!home?.searchParams.has(name);

  return operations.map((operation): Tool => {
    const name = toolName(origin.name, operation.id);
    const inputs = readInputs(document, operation, isSupplied);
    const successes = readSuccesses(document, operation);
    const accept = [...new Set([...successes.values()].flatMap((media) => media?.type ?? []))].join(', ') || '*/*';
    const output = signatures.output(operation, successes);

    async function call(args: Record<string, unknown>, context: ToolContext): Promise<[unknown, ApiResponse]> {
      const server = baseUrl ?? serverOf(document, operation);
      if (server === undefined)
        throw new Error(`The document of ${origin.name} names no server. The host must give a base URL.`);
      const isHome = server.origin === home?.origin;
      const own = !isHome ? {} : typeof headers === 'function' ? await headers(callOf(name, args, context)) : headers;
      if (typeof headers === 'function') secrets.addNamed(sent(own ?? {}));
      const request = buildRequest({ document, operation, accept, ...inputs }, server, args, own ?? {});
      const response = await send(request, context.signal);
      if (isFailure(response)) {
        // Another user's short password is no reason to change this message.
        throw failureOf(operation, response, new Secrets([['', server.href], ...sent(own ?? {})]));
      }
      if (operation.method === 'HEAD' || [204, 205, 304].includes(response.status)) return [null, response];
      const media = successes.get(String(response.status)) ?? successes.get('2XX') ?? successes.get('DEFAULT');
      const onGuess = (): void =>
        context.note(`Note: ${name} gave text in an unknown encoding. It was read as Windows-1252.`);
      return [readBody(response, media, onGuess), response];
    }

    return {
      name,
      description: describeOperation(operation),
      parameters: signatures.parameters(inputs),
      output,
      enforcesOutput: false,
      isConcurrencySafe: isRead(operation),
      hasEffects: !isRead(operation) && operation.method !== 'OPTIONS',
      origin,
      group: operation.tags[0],
      async execute(args, context) {
        const [value] = await call(args, context);
        await noteIfStray(name, output, value, context);
        return value;
      },
      async executeRaw(args, context) {
        const [value, response] = await call(args, context);
        const raw = { status: response.status, headers: publicHeaders(response), body: value };
        return { value, raw, rebuild: (body) => ({ headers: {}, body }) };
      },
    };
  });
}

/** The names, in lower case, that the document's security schemes give an API key. */
function keyNames(document: ApiDocument, place: Place): string[] {
  const { securityDefinitions, components } = document.root;
  const table = document.follow(securityDefinitions ?? Object(document.follow(components)).securitySchemes);
  const schemes = Object.values(Object(table)).map((scheme) => document.follow(scheme));
  return schemes.flatMap((scheme) =>
    isRecord(scheme) && scheme.in === place ? String(scheme.name).toLowerCase() : [],
  );
}

function labelled(keys: readonly string[], name: string, value = ''): Named {
  return [keys.includes(name.toLowerCase()) && !/^cookie$/i.test(name) ? 'secret' : name, value];
}
