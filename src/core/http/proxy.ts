// undici reads fewer forms of the proxy variables than curl does, so these add the rest.
import { BlockList, isIP } from 'node:net';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export function proxyOptions(): Record<'httpProxy' | 'httpsProxy' | 'noProxy', string> {
  return { httpProxy: addressIn('HTTP_PROXY'), httpsProxy: addressIn('HTTPS_PROXY'), noProxy: read('NO_PROXY') };
}

/** Whether a URL's host is local, or `NO_PROXY` covers it with `*`, an address or a range. undici matches the names. */
export function skipsProxy(hostname: string): boolean {
  const entries = read('NO_PROXY').split(/[\s,]+/);
  const address = hostname.replace(/^\[|\]$/g, '');
  return LOOPBACK.test(hostname) || entries.some((entry) => entry === '*' || (isIP(address) && isIn(entry, address)));
}

function isIn(range: string, address: string): boolean {
  const [, start = '', bits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  const allBits = isIP(start) === 4 ? 32 : 128;
  if (!isIP(start) || Number(bits) > allBits) return false;
  const list = new BlockList();
  list.addSubnet(start, Number(bits ?? allBits), familyOf(start));
  return list.check(address, familyOf(address));
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 4 ? 'ipv4' : 'ipv6';
}

/** A proxy's address needs no scheme. */
function addressIn(variable: string): string {
  const address = read(variable);
  return address === '' || address.includes('://') ? address : `http://${address}`;
}

/** An empty variable in lower case does not hide the one in upper case. */
function read(variable: string): string {
  return process.env[variable.toLowerCase()] || process.env[variable] || '';
}
