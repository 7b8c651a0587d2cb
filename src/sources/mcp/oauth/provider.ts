import type { OAuthClientProvider } from '@modelcontextprotocol/client';
import type { SignIn } from './sign-in-file.js';

/** The SDK's view of a sign-in. It changes `signIn` in place, and `redirect` gets the page that the user must visit. */
export function providerFor(signIn: SignIn, redirectUrl: string, redirect: (page: URL) => void): OAuthClientProvider {
  let verifier = '';
  return {
    redirectUrl,
    clientMetadata: {
      client_name: 'polyptc',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
    },
    sdkLogger: {},
    clientInformation: () => signIn.client,
    saveClientInformation: (client) => void Object.assign(signIn, { client }),
    tokens: () => signIn.tokens,
    saveTokens: (tokens) => void Object.assign(signIn, { tokens }),
    discoveryState: () => signIn.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(signIn, { discovery }),
    codeVerifier: () => verifier,
    saveCodeVerifier(given) {
      verifier = given;
    },
    redirectToAuthorization: redirect,
  };
}
