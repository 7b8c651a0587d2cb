import { type Payload, writeBody } from './body.js';
import type { ApiDocument } from './document.js';
import type { Inputs, Parameter, Place } from './inputs.js';
import type { Operation } from './operations.js';
import { escapeUrl, writeInline, writePairs } from './styles.js';

export interface ApiRequest {
  method: string;
  url: URL;
  headers: Headers;
  body?: Payload['data'];
}

interface Endpoint extends Inputs {
  document: ApiDocument;
  operation: Operation;
  accept: string;
}

type Values = Readonly<Record<string, unknown>>;

/** `own` holds the host's headers, which no argument can replace. */
export function buildRequest(
  endpoint: Endpoint,
  server: URL,
  args: Values,
  own: Readonly<Record<string, string>>,
): ApiRequest {
  const { operation, parameters, accept } = endpoint;
  const given = (place: Place): Parameter[] =>
    parameters.filter(
      (each) => each.place === place && Object.hasOwn(args, each.argument) && args[each.argument] !== null,
    );
  const pairsOf = (place: Place): string[] =>
    given(place).flatMap((each) => {
      const pairs = writePairs(each.name, args[each.argument], each);
      // Many APIs take no filter to mean everything.
      if (pairs.length > 0 || !each.required || !Array.isArray(args[each.argument])) return pairs;
      throw new Error(`${each.argument} is required, and an empty list would leave it out. Nothing was sent.`);
    });

  // Some documents tell two operations of one path apart with a fixed query, or with a fragment.
  const [template = '', fixed = ''] = operation.path.replace(/#.*/s, '').split('?');
  const url = new URL(server);
  url.pathname = server.pathname.replace(/\/$/, '') + fillPath(template, given('path'), args);
  const query = pairsOf('query').filter((pair) => !server.searchParams.has(decodeURIComponent(nameOf(pair))));
  url.search = [server.search.slice(1), fillPath(fixed, given('path'), args), ...query].filter(Boolean).join('&');

  const headers = new Headers({ accept, 'user-agent': 'polyptc' });
  for (const each of given('header'))
    setHeader(headers, each.name, writeInline(each.name, args[each.argument], each, String));
  const payload =
    endpoint.body && args.body !== undefined ? writeBody(endpoint.document, endpoint.body, args.body) : undefined;
  for (const [name, value] of Object.entries(own)) if (value !== undefined) setHeader(headers, name, value);
  if (payload) headers.set('content-type', payload.type);
  const cookies = headers.get('cookie')?.split(/;\s*/) ?? [];
  const added = pairsOf('cookie').filter((pair) => !cookies.some((cookie) => nameOf(cookie) === nameOf(pair)));
  if (added.length > 0) headers.set('cookie', [...cookies, ...added].join('; '));
  return { method: operation.method, url, headers, body: payload?.data };
}

function nameOf(pair: string): string {
  return pair.replace(/=.*/s, '');
}

function fillPath(template: string, parameters: readonly Parameter[], args: Values): string {
  const segments = template.split('/').map((segment) => {
    const filled = segment.replace(/\{([^{}]+)\}/g, (_, name) => {
      const parameter = parameters.find((each) => each.name === name);
      return parameter ? writeInline(name, args[parameter.argument], parameter, escapeUrl) : '';
    });
    // No escape helps here: a URL reads %2E as a dot too.
    if (filled === segment || !/^\.{0,2}$/.test(filled)) return filled;
    throw new Error(`${segment} in the path cannot be ${JSON.stringify(filled)}, which would name another path.`);
  });
  return segments.join('/');
}

function setHeader(headers: Headers, name: string, value: string): void {
  // The error that `Headers` throws would quote the value.
  if (/[^\t -~\u0080-\u00ff]/.test(String(value).trim()))
    throw new Error(`The header ${name} holds a line break, or another character that no header can carry.`);
  headers.set(name, value);
}
