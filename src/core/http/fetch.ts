import type { Dispatcher } from 'undici';
import { codeOf, messageOf } from '../errors.js';
import { proxyOptions, skipsProxy } from './proxy.js';

const NEVER_OPENED: unknown[] = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'EHOSTUNREACH', 'UND_ERR_CONNECT_TIMEOUT'];

/** By their proxy's settings. */
const dispatchers = new Map<string | undefined, Dispatcher>();

const asGet: Dispatcher.DispatcherComposeInterceptor = (dispatch) => (request, handler) =>
  dispatch({ ...request, method: 'GET' }, handler);

/** `fetch` that obeys the proxy variables and has no time limit. Node's own gives up on a reply after 300 s. */
export async function patientFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const { Agent, EnvHttpProxyAgent, fetch } = await import('undici');
  const limits = { headersTimeout: 0, bodyTimeout: 0 };
  const proxy = skipsProxy(new URL(url).hostname) ? undefined : proxyOptions();
  const key = JSON.stringify(proxy);
  const dispatcher =
    dispatchers.get(key) ?? (proxy ? new EnvHttpProxyAgent({ ...limits, ...proxy }) : new Agent(limits));
  dispatchers.set(key, dispatcher);
  // Some APIs want a body with a GET. `fetch` refuses that, and the layer below it does not.
  const isGetWithBody = init?.method === 'GET' && Boolean(init.body);
  const route = isGetWithBody ? { method: 'POST', dispatcher: dispatcher.compose(asGet) } : { dispatcher };
  const response = await fetch(url, { ...(init as object), ...route });
  // Libraries test for the global class, of which undici's is no instance.
  return new Response(response.body as ReadableStream | null, response as ResponseInit);
}

/** Whether a request failed before any of it was sent. */
export function neverOpened(error: unknown): boolean {
  const { cause } = (error ?? {}) as { cause?: unknown };
  const code = codeOf(error);
  const isUntrusted = typeof code === 'string' && /CERT|SELF_SIGNED|LEAF_SIGNATURE/.test(code);
  const isRefusedByProxy = code === 'UND_ERR_ABORTED' && messageOf(error).startsWith('Proxy response');
  return NEVER_OPENED.includes(code) || isUntrusted || isRefusedByProxy || (cause !== undefined && neverOpened(cause));
}

/** `fetch` says only that it failed, and wraps the reason. */
export function rootCause(error: unknown): string {
  const { cause } = (error ?? {}) as { cause?: unknown };
  return (cause ? rootCause(cause) : '') || messageOf(error);
}
