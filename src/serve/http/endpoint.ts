// Takes an HTTP request as far as the SDK: who sent it, what it says, and whether there is room for it.
import {
  createMcpHandler,
  INVALID_REQUEST,
  isJsonContentType,
  localhostAllowedHostnames,
  PARSE_ERROR,
  readRequestBody,
  validateHostHeader,
  validateOriginHeader,
} from '@modelcontextprotocol/server';
import { atMost, ignore } from '../../core/async.js';
import { isRecord } from '../../core/json/value.js';
import { shorten } from '../../core/text.js';
import type { Exchange, Message } from './exchange.js';
import { download } from './files.js';
import type { Identity } from './options.js';
import { planCall } from './plan.js';
import { Refusal, tooLong, toRefusal, unavailable } from './refusal.js';
import { Seals } from './seals.js';
import { serverFor } from './server.js';
import type { Service } from './service.js';
import { openSession, startSession, takeReply } from './sessions.js';

const HEALTH_WAIT_MS = 1000;

export function createEndpoint(service: Service) {
  const { settings } = service;
  const named = [...settings.allowedHosts, ...(settings.url ? [new URL(settings.url).hostname] : [])];
  const hosts = [...localhostAllowedHostnames(), ...named.map((name) => name.toLowerCase())];
  // `authInfo` is how the SDK carries something from a request to the server that is made for it.
  const sdk = createMcpHandler(({ authInfo }) => serverFor(authInfo?.extra?.exchange as Exchange));

  async function serve(request: Request, known: Partial<Exchange>): Promise<Response> {
    checkHost(request, hosts);
    const identity = await identify(service, request);
    known.identity = identity;
    const message = request.method === 'POST' ? await readMessage(request, settings.maxBodyBytes) : {};
    known.message = message;
    const isCall = message.method === 'tools/call';
    if (isCall) service.traffic.refuseIfFull(identity.tenant);
    const seals = new Seals(await service.secret(), identity.tenant);
    const exchange: Exchange = Object.assign(known, { service, request, identity, message, seals });
    if (request.method === 'GET' && new URL(request.url).searchParams.has('file')) return download(exchange);
    exchange.session = openSession(exchange);
    if (await takeReply(exchange)) return new Response(null, { status: 202 });
    if (isCall) exchange.plan = await planCall(exchange);
    const authInfo = { token: '', clientId: identity.tenant, scopes: [], extra: { exchange } };
    const response = await sdk.fetch(request, {
      authInfo,
      parsedBody: request.method === 'POST' ? message : undefined,
    });
    if (message.method === 'initialize' && response.ok) startSession(exchange, response);
    const isWhole = response.ok && isJsonContentType(response.headers.get('content-type'));
    const { refusal } = (isWhole && (await exchange.call)) || {};
    if (refusal) throw refusal;
    return response;
  }

  async function fetch(request: Request): Promise<Response> {
    if (request.method !== 'POST' && new URL(request.url).pathname.endsWith('/healthz')) return health(service);
    const [startedAt, known] = [performance.now(), {} as Partial<Exchange>];
    let refusal: Refusal | undefined;
    const response = await serve(request, known).catch((error) => {
      refusal = toRefusal(error, service.traffic.leaving);
      return refusal.toResponse(known.message?.id);
    });
    async function log(): Promise<void> {
      // A stream's call may begin just after its headers are ready.
      if (known.plan && !known.call) await new Promise(setImmediate);
      const call = await known.call;
      const { status = response.status, fault } = call?.refusal ?? refusal ?? {};
      service.log({
        time: new Date().toISOString(),
        level: fault ? 'error' : 'info',
        method: typeof known.message?.method === 'string' ? shorten(known.message.method, 100) : request.method,
        tenant: known.identity?.tenant,
        status,
        outcome: call?.outcome,
        durationMs: Math.round(performance.now() - startedAt),
        error: fault && service.mask(fault),
      });
    }
    log().catch(ignore);
    return response;
  }
  return { fetch, close: sdk.close };
}

/** A web page must not reach a server on its visitor's machine, by its own name or by script. */
function checkHost({ headers, url }: Request, hosts: string[]): void {
  if (!validateHostHeader(headers.get('host') ?? new URL(url).host, hosts).ok) {
    throw new Refusal(403, 'This Host is not allowed. Name it in allowedHosts, or with --allow-host.');
  }
  if (!validateOriginHeader(headers.get('origin'), hosts).ok) throw new Refusal(403, 'This Origin is not allowed.');
}

async function identify({ authenticate }: Service, request: Request): Promise<Identity> {
  let found: Awaited<ReturnType<Service['authenticate']>>;
  try {
    found = await authenticate(request);
  } catch (error) {
    throw unavailable('Authentication', error);
  }
  if (!found) throw new Refusal(401, 'The bearer token is missing, wrong or expired.');
  const identity = typeof found === 'string' ? { tenant: found } : { ...found };
  if (typeof identity.tenant === 'string' && /^\P{Cs}+$/u.test(identity.tenant)) return identity;
  throw new TypeError('authenticate must give a tenant: text that is not empty, or an object with that as `tenant`.');
}

async function readMessage(request: Request, maxBytes: number): Promise<Message> {
  if (!isJsonContentType(request.headers.get('content-type')))
    throw new Refusal(415, 'Content-Type must be application/json.');
  const body = await readRequestBody(request, maxBytes).catch(() => ({ tooLarge: false, text: '' }) as const);
  if (body.tooLarge) throw tooLong(maxBytes);
  let message: unknown;
  try {
    message = JSON.parse(body.text);
  } catch {
    throw new Refusal(400, 'The request is not valid JSON.', PARSE_ERROR);
  }
  if (isRecord(message)) return message;
  throw new Refusal(400, 'A request must be one JSON-RPC message.', INVALID_REQUEST);
}

/** A load balancer asks by address and with no token, so neither is checked. */
async function health({ traffic, store }: Service): Promise<Response> {
  let status = traffic.isDraining ? 'draining' : 'store unavailable';
  if (!traffic.isDraining)
    await atMost(
      HEALTH_WAIT_MS,
      store.recall('health').then(() => (status = 'ok'), ignore),
    );
  return Response.json({ status }, { status: status === 'ok' ? 200 : 503 });
}
