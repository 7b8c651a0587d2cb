import { messageOf } from '../core/errors.js';
import { InputError } from '../core/files.js';
import type { ToolRegistry } from '../index.js';
import { connectOpenApi } from '../openapi.js';
import { Variables } from '../sources/mcp/config/variables.js';

export interface ApiFlags {
  openapi?: string[];
  openapiUrl?: string[];
  openapiHeader?: string[];
}

/** Adds the operations of the documents that the flags name. */
export async function addApis(flags: ApiFlags, tools: ToolRegistry): Promise<void> {
  const specs = named(flags.openapi, '--openapi', 'NAME=FILE');
  const urls = named(flags.openapiUrl, '--openapi-url', 'NAME=URL');
  const lines = named(flags.openapiHeader, '--openapi-header', "'NAME=Header: value'");
  const stray = [...urls, ...lines].find(([name]) => !specs.some(([other]) => other === name));
  if (stray) throw new InputError('An --openapi-url or --openapi-header starts with a name that no --openapi has.');

  for (const [name, spec] of specs) {
    // A variable keeps a token out of the list of processes.
    const variables = new Variables(process.cwd(), (_, cause) => new InputError(`The API ${name}: ${cause}`));
    const own = (entries: [string, string][]): string[] =>
      entries.flatMap(([api, value]) => (api === name ? variables.fill(value) : []));
    const headers = own(lines).map((line) => {
      const [, header, value] = /^([\w-]+):\s*(.*)$/s.exec(line) ?? [];
      if (header === undefined) throw new InputError(`--openapi-header takes '${name}=Header: value'.`);
      return [header, value];
    });
    const baseUrl = own(urls).at(-1);
    await connectOpenApi({ name, spec, baseUrl, headers: Object.fromEntries(headers), tools }).catch((error) => {
      throw new InputError(messageOf(error));
    });
  }
}

function named(values: string[] | undefined, flag: string, form: string): [name: string, value: string][] {
  return (values ?? []).map((text) => {
    const [, name, value] = /^([\w.-]+)=(.+)$/s.exec(text) ?? [];
    if (name === undefined || value === undefined) throw new InputError(`${flag} takes ${form}.`);
    return [name, value];
  });
}
