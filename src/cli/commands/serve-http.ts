import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { atMost, deferred, untilAborted } from '../../core/async.js';
import { messageOf } from '../../core/errors.js';
import { InputError } from '../../core/files.js';
import type { McpOptions } from '../../mcp.js';
import { createHandler, type McpHandler } from '../../serve/http/handler.js';
import { MAX_BODY_BYTES } from '../../serve/http/options.js';
import { tooLong } from '../../serve/http/refusal.js';
import { openStore } from '../../store/index.js';
import { byJwt, byToken, type JwtFlags } from '../bearer.js';
import { defaultStore } from '../default-store.js';
import { type ServeFlags, withServing } from '../serving.js';
import { requireSource } from '../sources.js';
import { interruption } from '../terminal.js';

interface HttpFlags extends ServeFlags, JwtFlags {
  http: { host: string; port: number };
  store?: string;
  url?: string;
  allowHost?: string[];
  maxRuns?: number;
  maxTenantRuns?: number;
  maxTenantBytes?: number;
  drain?: number;
}

// Longer than a load balancer keeps an idle connection, so that it never sends a request on one that is closing.
const KEEP_ALIVE_MS = 75_000;
const LAST_RESPONSES_MS = 2000;

export async function serveHttp(flags: HttpFlags): Promise<void> {
  requireSource(flags, ' or --tools MODULE');
  const givenToken = process.env.POLYPTC_TOKEN?.trim();
  const takesJwts = (flags.jwks ?? flags.issuer ?? flags.audience) !== undefined;
  const newToken = takesJwts || givenToken ? undefined : randomBytes(32).toString('base64url');
  const authenticate = takesJwts ? byJwt(flags) : byToken(newToken ?? (givenToken as string));
  const signal = interruption();
  const mcpOptions: McpOptions = {
    onError: ({ message }) => log({ level: 'error', error: message }),
    onLog: (message, server) => log({ server, message }),
  };
  const signIn = takesJwts ? [flags.issuer, flags.audience] : givenToken;
  await using store = await openStore(flags.store ?? defaultStore(flags, { port: flags.http.port, signIn }));

  await withServing({ ...flags, mcpOptions }, async ({ setup, servers, lists, findSlip, checkLists, onChange }) => {
    // Clients read the instructions once, and a service has no client yet that is waiting.
    await checkLists();
    const { maxRuns, maxTenantRuns, maxTenantBytes, drain: drainMs, url } = flags;
    const allowedHosts = [...(flags.allowHost ?? []), ...ownNames(flags.http.host)];
    const rules = { policy: lists.policy(setup.policy), scope: lists.narrowing(setup.scope) };
    const limits = { maxRuns, maxTenantRuns, maxTenantBytes, drainMs };
    const handler = handlerFor({ ...setup, ...rules, ...limits, store, authenticate, url, allowedHosts, log }, servers);
    const slipped = deferred();
    onChange(() => {
      const late = findSlip();
      if (late === undefined) return;
      // At once, since a program may be waiting for the very tool that was meant to be withheld.
      void handler.executor.dispose();
      slipped.reject(late);
    });

    const server = await listen(flags, handler);
    const address = `http://${flags.http.host}:${(server.address() as AddressInfo).port}/mcp`;
    process.stdout.write(`Serving MCP at ${address}\n${newToken ? `Token: ${newToken}\n` : ''}`);
    try {
      await untilAborted(slipped.promise, signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      log({ message: 'draining' });
      await handler.close();
      await atMost(LAST_RESPONSES_MS, once(server.close(), 'close'));
    }
  });
}

/** The library refuses a bad option with a TypeError, which on the command line is bad usage. */
function handlerFor(...given: Parameters<typeof createHandler>): McpHandler {
  try {
    return createHandler(...given);
  } catch (error) {
    throw error instanceof TypeError ? new InputError(error.message) : error;
  }
}

async function listen({ http, issuer, url }: HttpFlags, handler: (request: Request) => Promise<Response>) {
  async function fetch(request: Request): Promise<Response> {
    const { pathname, origin } = new URL(request.url);
    if (pathname === '/mcp' || pathname === '/healthz') return handler(request);
    // This tells a client that has no token where its user can sign in.
    if (issuer && /^\/\.well-known\/oauth-protected-resource(\/mcp)?$/.test(pathname)) {
      return Response.json({ resource: url ?? `${origin}/mcp`, authorization_servers: [issuer] });
    }
    return new Response('MCP is at /mcp.\n', { status: 404 });
  }
  const serve = toNodeHandler({ fetch }, { maxRequestBodySize: MAX_BODY_BYTES });
  const refuse = toNodeHandler({ fetch: async () => tooLong(MAX_BODY_BYTES).toResponse(null) });
  // The adapter hangs up on a long body, and a client that is still sending then gets EPIPE and no status.
  // Given a parsed body, it leaves the stream alone, and Node discards that.
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) =>
    Number(request.headers['content-length']) > MAX_BODY_BYTES
      ? refuse(request, response, {})
      : serve(request, response),
  );
  await once(server.listen(http.port, http.host.replace(/^\[|\]$/g, '')), 'listening').catch((error) => {
    throw new InputError(`Cannot listen on ${http.host}:${http.port}: ${messageOf(error)}`);
  });
  return server;
}

/** The names by which a server on this address is reached, with no proxy. */
function ownNames(host: string): string[] {
  if (host !== '0.0.0.0' && host !== '[::]') return [host];
  const addresses = Object.values(networkInterfaces()).flatMap((each) => each ?? []);
  return [host, hostname(), ...addresses.map(({ family, address }) => (family === 'IPv6' ? `[${address}]` : address))];
}

function log(entry: object): void {
  process.stderr.write(`${JSON.stringify({ time: new Date().toISOString(), level: 'info', ...entry })}\n`);
}
