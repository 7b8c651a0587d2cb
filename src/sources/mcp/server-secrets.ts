import type { Named } from '../credentials.js';
import { Secrets } from '../secrets.js';
import type { McpServerConfig } from './server-config.js';

/** The credentials among all the values of a server's config. */
export function secretsOf(server: McpServerConfig): Secrets {
  const { args = [], headers, oauth, url = '' } = server;
  const flags = args.flatMap((arg, index): Named[] => {
    const [, flag, value = args[index + 1] ?? ''] = /^(-{0,2}[\w-]+)(?:(?:=|: ?)(.*))?$/s.exec(arg) ?? [];
    return flag && (flag.startsWith('-') || flag !== arg) ? [[flag, value]] : [];
  });
  const named = [server.variables, server.env, typeof headers === 'function' ? {} : headers].flatMap((table) =>
    Object.entries(table ?? {}),
  );
  const nameless = [url, ...args].map((text): Named => ['', text]);
  return new Secrets([...named, ...flags, ...nameless, ['secret', oauth?.clientSecret ?? '']]);
}
