import dgram from 'node:dgram';
import dns from 'node:dns';
import net from 'node:net';
import { getSystemErrorMap } from 'node:util';
import { denial } from './denial.js';

const OPENS = /^(bind|connect|listen|send|addMembership|addSourceSpecificMembership|query|getHostByAddr)/;

/**
 * Every client and server ends at a few native handles, so their methods go, and with them every
 * route to a socket. Before Node 25, the permission model does not govern the network at all.
 */
export function withholdNetwork(): void {
  // Where the model can take the network away too, it does, once the worker has opened its channel.
  process.nextTick(() => Reflect.get(process.permission, 'drop')?.('net'));
  const refused = [...getSystemErrorMap()].find(([, [name]]) => name === 'EACCES')?.[0];
  for (const handle of sampleHandles()) {
    const methods = Object.getPrototypeOf(handle);
    for (const name of Object.getOwnPropertyNames(methods)) if (OPENS.test(name)) methods[name] = () => refused;
  }
  for (const name of ['lookup', 'lookupService']) {
    Reflect.set(dns, name, (...args: never[]) => process.nextTick(args.at(-1) as never, denial('getaddrinfo')));
    Reflect.set(dns.promises, name, () => Promise.reject(denial('getaddrinfo')));
  }
}

/** One handle of each kind. None of them has a socket yet. */
function sampleHandles(): object[] {
  const handleOf = (owner: object): object => Reflect.get(owner, '_handle');
  const tcp = net.connect({ host: 'unused', port: 1, lookup() {} });
  const pipe = net.connect({ path: process.execPath }).on('error', () => {});
  const udp = dgram.createSocket('udp4');
  const udpState = Object.getOwnPropertySymbols(udp).map((key) => Reflect.get(udp, key));
  const handles = [
    handleOf(tcp),
    handleOf(pipe),
    udpState.find((state) => state?.handle).handle,
    handleOf(new dns.Resolver()),
  ];
  tcp.destroy();
  pipe.destroy();
  udp.close();
  return handles;
}
