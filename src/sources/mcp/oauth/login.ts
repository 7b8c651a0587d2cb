import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import {
  type AuthOptions,
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  IssuerMismatchError,
  type OAuthClientProvider,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { deferred, ignore, untilAborted } from '../../../core/async.js';
import { InputError } from '../../../core/files.js';
import { patientFetch } from '../../../core/http/fetch.js';
import { Connection } from '../connection.js';
import type { McpServerConfig } from '../server-config.js';
import { providerFor } from './provider.js';
import { readSignIn, type SignIn, signInPath, updateSignIn } from './sign-in-file.js';

export interface LoginOptions {
  /** Sends the user to the page on which they sign in. */
  open(page: URL): unknown;
  /** Gives up. */
  signal?: AbortSignal;
}

/** Signs in to a server with OAuth, for later connections to its address. Resolves to the file that holds the tokens. */
export async function loginMcp(server: McpServerConfig, { open, signal }: LoginOptions): Promise<string> {
  const { url: serverUrl, oauth = {} } = server;
  if (serverUrl === undefined) throw new InputError('Only a server with a "url" can be signed in to.');
  const { clientId: client_id, clientSecret: client_secret, clientMetadataUrl } = oauth;
  const challenge = await untilAborted(challengeOf(server), signal);
  const scope = computeScopeUnion(oauth.scopes?.join(' ') ?? challenge.scope, earlierScope(serverUrl));
  const state = randomUUID();
  const callback = await listenForCallback(oauth.callbackPort ?? 0, state);
  try {
    const signIn: SignIn = client_id ? { client: { client_id, client_secret } } : {};
    let page = new URL(serverUrl);
    const redirect = (given: URL): void => {
      page = given;
    };
    const provider = { ...providerFor(signIn, callback.url, redirect), clientMetadataUrl, state: () => state };
    const options = { serverUrl, scope, resourceMetadataUrl: challenge.resourceMetadataUrl, fetchFn: patientFetch };
    await untilAborted(begin(provider, options), signal);
    if (!/^https?:$/.test(page.protocol)) throw new Error('The sign-in page is not an http or https address.');
    await open(page);
    const answer = await untilAborted(callback.answer, signal);
    const authorizationCode = answer.get('code');
    if (!authorizationCode)
      throw new Error(`The sign-in was refused: ${answer.get('error_description') ?? answer.get('error')}`);
    await untilAborted(auth(provider, { ...options, authorizationCode, iss: answer.get('iss') ?? undefined }), signal);
    await updateSignIn(serverUrl, () => ({ ...signIn, scope: page.searchParams.get('scope') ?? undefined }));
    return signInPath(serverUrl);
  } finally {
    callback.close();
  }
}

/**
 * A server of 2025-03-26 is its own authorization server, and may give a path of its own as the issuer, which the
 * SDK refuses. That check is against one server posing as another, so an issuer of the server's own origin is safe.
 */
async function begin(provider: OAuthClientProvider, options: AuthOptions): Promise<void> {
  const { origin } = new URL(options.serverUrl);
  const isOwn = (address = ''): boolean => URL.canParse(address) && new URL(address).origin === origin;
  await auth(provider, options).catch(async (error) => {
    if (!(error instanceof IssuerMismatchError && isOwn(error.expected) && isOwn(error.received))) throw error;
    await auth(provider, { ...options, skipIssuerMetadataValidation: true });
    if (!isOwn((await provider.discoveryState?.())?.authorizationServerMetadata?.issuer)) throw error;
  });
}

/** What the server says to a client that has no token. It may say nothing until a tool is called. */
async function challengeOf(server: McpServerConfig): Promise<{ scope?: string; resourceMetadataUrl?: URL }> {
  let challenge = {};
  const authProvider = {
    token: async () => undefined,
    async onUnauthorized({ response }: { response: Response }): Promise<void> {
      challenge = extractWWWAuthenticateParams(response);
      throw new UnauthorizedError();
    },
  };
  const connection = new Connection(
    '',
    { ...server, authProvider },
    { elicits: false, onLog: ignore, onToolsChanged: ignore },
  );
  await connection.request({ send: ({ client }) => client.ask('tools/list', {}) }).catch(ignore);
  await connection.close();
  return challenge;
}

function earlierScope(url: string): string | undefined {
  try {
    return readSignIn(url)?.scope;
  } catch {
    return undefined;
  }
}

async function listenForCallback(port: number, state: string) {
  const answer = deferred<URLSearchParams>();
  const server = createServer((request, response) => {
    const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ''));
    // Any page that the user has open can send a request here.
    const isOurs = query.get('state') === state;
    response.writeHead(isOurs ? 200 : 400, { 'content-type': 'text/plain', connection: 'close' });
    if (isOurs) response.end('You can close this page and return to polyptc.', () => answer.resolve(query));
    else response.end('This is not the sign-in that polyptc is waiting for.');
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  // Clients that were registered by hand, with a fixed port, give the name and not the number.
  const url = `http://${port ? 'localhost' : '127.0.0.1'}:${(server.address() as AddressInfo).port}/callback`;
  return { url, answer: answer.promise, close: () => server.close().closeAllConnections() };
}
