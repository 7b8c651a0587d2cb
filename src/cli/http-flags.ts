import { type Command, InvalidArgumentError } from 'commander';
import { InputError } from '../core/files.js';

const HEADING = 'Over HTTP:';

export function withHttp(command: Command, duration: (text: string) => number): Command {
  return command
    .optionsGroup(HEADING)
    .option('--http <[host:]port>', 'serve at /mcp, on loopback unless a host is given', address)
    .option('--store <location>', "a SQLite file or a postgres:// address (default: a file in the user's state folder)")
    .option('--jwks <url or file>', 'take JWTs signed by these keys (default: POLYPTC_TOKEN, or a new token)')
    .option('--issuer <name>', "the JWTs' iss")
    .option('--audience <name>', "the JWTs' aud")
    .option('--url <address>', 'the endpoint as clients know it, if that is through a proxy', httpUrl)
    .option(
      '--allow-host <name>',
      'another name that Host and Origin may have (repeatable)',
      (name, earlier: string[] = []) => [...earlier, name],
    )
    .option('--max-runs <count>', 'runs at once (default: 128)', count)
    .option('--max-tenant-runs <count>', "one tenant's runs at once (default: 32)", count)
    .option('--max-tenant-bytes <count>', 'what one tenant may have stored (default: 1 GiB)', count)
    .option('--drain <time>', 'how long runs may go on after SIGTERM (default: 20s)', duration);
}

/** A flag that is ignored would leave its user thinking that it holds. */
export function checkHttpFlags(command: Command): void {
  const flags = command.opts();
  const stray = command.options.find(
    (option) => option.helpGroupHeading === HEADING && option.attributeName() in flags,
  );
  if (stray && !flags.http) throw new InputError(`${stray.long} needs --http.`);
  if (flags.http && flags.out)
    throw new InputError('--out is not for --http, where each tenant gets links to its own files.');
}

function address(text: string): { host: string; port: number } {
  const [, host = '127.0.0.1', port] = /^(?:(\[[\da-f:.]+\]|[^:]+):)?(\d+)$/i.exec(text) ?? [];
  if (!(Number(port) <= 65_535))
    throw new InvalidArgumentError('Pass a port, or a host and a port, such as 0.0.0.0:8080.');
  return { host, port: Number(port) };
}

function httpUrl(text: string): string {
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError('Pass an address such as https://tools.example.com/mcp.');
}

function count(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Pass a whole number above 0.');
}
