import type { AuthProvider, Transport } from '@modelcontextprotocol/client';

// The SDK tells a provider of a 401, but not which token was refused.
const refusedTokens = new WeakMap<Response, string | undefined>();
/** By the provider that was given, and the token that is being replaced. */
const running = new WeakMap<object, Map<string | undefined, Promise<void>>>();

export function noteRefusal(response: Response, authorization: string): void {
  refusedTokens.set(response, authorization.replace(/^\S+ ?/, '') || undefined);
}

export function refusedToken(response: Response): string | undefined {
  return refusedTokens.get(response);
}

/**
 * Has a transport refresh each token once, however many requests are refused for it, and however late. The SDK would
 * refresh for each, though a refresh token may work only once, and a new access token may end the one before it.
 */
export function refreshOnce(transport: Transport, given: object): void {
  // The SDK exports no other way to reach its adapter of an OAuth provider.
  const inner = transport as { _authProvider?: AuthProvider };
  const provider = inner._authProvider;
  if (!provider?.onUnauthorized) return;
  const refreshes = running.get(given) ?? new Map();
  running.set(given, refreshes);
  inner._authProvider = {
    token: () => provider.token(),
    onUnauthorized(context) {
      const refused = refusedToken(context.response);
      const refresh = async (): Promise<void> => {
        const current = await provider.token();
        if (!current || current === refused) await provider.onUnauthorized?.(context);
      };
      const shared = refreshes.get(refused) ?? refresh().finally(() => refreshes.delete(refused));
      refreshes.set(refused, shared);
      return shared;
    },
  };
}

/** Settles when a provider's refreshes have. */
export function refreshesOf(given: object): Promise<unknown> {
  return Promise.allSettled(running.get(given)?.values() ?? []);
}
