import {
  type AuthProvider,
  auth,
  computeScopeUnion,
  type FetchLike,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { ignore } from '../../../core/async.js';
import { patientFetch } from '../../../core/http/fetch.js';
import { providerFor } from './provider.js';
import { refusedToken } from './refreshes.js';
import { readSignIn, type SignIn, updateSignIn } from './sign-in-file.js';

// Other processes wait for a refresh.
const REFRESH_TIMEOUT_MS = 60_000;

/**
 * Gives the token that `polyptc login` saved, and refreshes it. It never starts a sign-in. The file is read for each
 * request, since another process may have signed in or refreshed.
 */
export function savedAuth(url: string): AuthProvider {
  const token = async (): Promise<string | undefined> => readSignIn(url)?.tokens?.access_token;
  return {
    token,
    async onUnauthorized({ response }) {
      if (!(await token())) throw new UnauthorizedError('HTTP 401: it needs a sign-in or a token');
      await updateSignIn(url, async () => {
        const signIn = readSignIn(url);
        return signIn && signIn.tokens?.access_token === refusedToken(response) ? refresh(url, signIn) : undefined;
      });
    },
  };
}

async function refresh(serverUrl: string, signIn: SignIn): Promise<SignIn> {
  const provider = providerFor(signIn, 'http://127.0.0.1/callback', ignore);
  const signal = AbortSignal.timeout(REFRESH_TIMEOUT_MS);
  const fetchFn: FetchLike = (address, init) => patientFetch(address, { ...init, signal });
  const outcome = signIn.tokens?.refresh_token && (await auth(provider, { serverUrl, fetchFn }).catch(ignore));
  if (outcome === 'AUTHORIZED') return signIn;
  throw new UnauthorizedError('HTTP 401: the saved sign-in has expired, and could not be refreshed');
}

/** Has the next sign-in ask for a scope that a call turned out to need. */
export async function wantScope(url: string, scope: string | undefined): Promise<void> {
  // If this fails, the call's own error names the scope, and matters more.
  await updateSignIn(url, () => {
    const signIn = readSignIn(url);
    return signIn && { ...signIn, scope: computeScopeUnion(signIn.scope, scope) };
  }).catch(ignore);
}
