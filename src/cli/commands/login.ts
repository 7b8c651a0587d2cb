import { execa } from 'execa';
import { InputError } from '../../core/files.js';
import { loginMcp } from '../../mcp.js';
import { readMcpEntries } from '../../sources/mcp/config/read.js';
import { interruption, write } from '../terminal.js';

export async function login(name: string, { mcp }: { mcp: string[] }): Promise<number> {
  const servers = new Map(mcp.flatMap((file) => Object.entries(readMcpEntries(file))));
  const server = servers.get(name);
  if (server instanceof Error) throw server;
  if (server === undefined)
    throw new InputError(`There is no server ${JSON.stringify(name)}. There are: ${[...servers.keys()].join(', ')}.`);
  const signal = interruption();
  try {
    const file = await loginMcp(server, { open, signal });
    write(process.stdout, `Signed in to ${name}. The tokens are in ${file}.`);
    return 0;
  } catch (error) {
    if (signal.aborted) return 130;
    throw error;
  }
}

function open({ href }: URL): void {
  write(process.stderr, `To sign in, open this page:\n${href}`);
  const openers: Record<string, string[]> = { darwin: ['open'], win32: ['rundll32', 'url.dll,FileProtocolHandler'] };
  const usual = process.stderr.isTTY ? (openers[process.platform] ?? ['xdg-open']) : [];
  const [command, ...args] = process.env.BROWSER ? [process.env.BROWSER] : usual;
  if (command) void execa(command, [...args, href], { stdio: 'ignore', detached: true, cleanup: false, reject: false });
}
