// The suite's servers listen on every interface. Loaded ahead of it, this keeps them on loopback.
import dns from 'node:dns';
import { Server } from 'node:net';

const HOST = '127.0.0.1';
const { listen } = Server.prototype;

Server.prototype.listen = function (port, ...rest) {
  const { lookup } = dns;
  // Given a host, `listen` looks it up first, and the suite reads the port without waiting for that.
  dns.lookup = (_, options, done) => (done ? done(null, [{ address: HOST, family: 4 }]) : options(null, HOST, 4));
  try {
    return listen.call(this, port, HOST, ...rest);
  } finally {
    dns.lookup = lookup;
  }
};
