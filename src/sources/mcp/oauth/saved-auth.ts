import { type AuthProvider, auth, computeScopeUnion, UnauthorizedError } from '@modelcontextprotocol/client';
import { ignore } from '../../../core/async.js';
import { patientFetch } from '../../http.js';
import type { Secrets } from '../secrets.js';
import { providerFor } from './provider.js';
import { readSignIn, type SignIn, writeSignIn } from './sign-in-file.js';

/**
 * Gives the token that `polyptc login` saved, and refreshes it. It never starts a sign-in. The file is read for each
 * request, since another process may have signed in or refreshed.
 */
export function savedAuth(url: string, secrets: Secrets): AuthProvider {
  let lastGiven: string | undefined;
  let refreshing: Promise<void> | undefined;
  const tokenNow = (): string | undefined => readSignIn(url)?.tokens?.access_token;

  async function refresh(): Promise<void> {
    const signIn = readSignIn(url);
    const old = signIn?.tokens?.access_token;
    if (old !== lastGiven) return;
    if (signIn?.tokens?.refresh_token && (await renew(url, signIn))) return writeSignIn(url, signIn);
    // A refresh token may work only once, and another process may have been first.
    if (tokenNow() !== old) return;
    throw new UnauthorizedError(
      old ? 'HTTP 401: the saved sign-in has expired' : 'HTTP 401: it needs a sign-in or a token',
    );
  }

  return {
    async token() {
      lastGiven = tokenNow();
      if (lastGiven) secrets.addNamed([['token', lastGiven]]);
      return lastGiven;
    },
    onUnauthorized() {
      // Calls that fail together share one refresh.
      refreshing ??= refresh().finally(() => {
        refreshing = undefined;
      });
      return refreshing;
    },
  };
}

async function renew(serverUrl: string, signIn: SignIn): Promise<boolean> {
  const provider = providerFor(signIn, 'http://127.0.0.1/callback', ignore);
  return (await auth(provider, { serverUrl, fetchFn: patientFetch }).catch(ignore)) === 'AUTHORIZED';
}

/** Has the next sign-in ask for a scope that a call turned out to need. */
export function wantScope(url: string, scope: string | undefined): void {
  try {
    const signIn = readSignIn(url);
    if (signIn) writeSignIn(url, { ...signIn, scope: computeScopeUnion(signIn.scope, scope) });
  } catch {
    // The call's own error names the scope, and matters more.
  }
}
