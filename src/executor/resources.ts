import { BindingRejection } from '../core/binding-values.js';
import { isRecord } from '../core/json/value.js';
import type { BindingFunction } from '../core/runtime.js';
import type { Tool } from '../tools/define.js';

interface Resource {
  uri: string;
  uriTemplate?: string;
}

export const RESOURCE_USAGE = {
  resources: 'sdk.resources takes the name of a server, or nothing.',
  read: 'sdk.read takes the URI of a resource, or both "uri" and "server".',
};

/**
 * `sdk.resources` and `sdk.read`. Each source's resources are behind one tool, which lists them, or with a `uri`
 * reads one. `call` sends it down the path of any other call, and `attempt` counts a call that reaches no tool.
 */
export function resourceFunctions(
  readers: () => readonly Tool[],
  call: (reader: Tool, args: object) => Promise<unknown>,
  attempt: () => void,
): Record<keyof typeof RESOURCE_USAGE, BindingFunction> {
  const listed = new Map<Tool, Resource[]>();

  function refuse(name: string, message: string): never {
    attempt();
    throw new BindingRejection(name, message, { code: 'INVALID_ARGS' });
  }

  function choose(name: string, server: unknown): readonly Tool[] {
    const all = readers();
    const chosen = all.filter(({ origin }) => server === undefined || server === null || origin?.name === server);
    if (chosen.length > 0 || typeof server !== 'string') return chosen;
    return refuse(name, `The server ${JSON.stringify(server)} has no resources here. Those that do: ${namesOf(all)}.`);
  }

  /** One server's failure costs only its own resources. */
  async function list(chosen: readonly Tool[]): Promise<Resource[]> {
    const answers = await Promise.allSettled(chosen.map((reader) => call(reader, {})));
    if (answers[0]?.status === 'rejected' && answers.every(({ status }) => status === 'rejected'))
      throw answers[0].reason;
    return answers.flatMap((answer, index) => {
      const resources = answer.status === 'fulfilled' ? ([answer.value].flat() as Resource[]) : [];
      listed.set(chosen[index] as Tool, resources);
      return resources;
    });
  }

  function owners(chosen: readonly Tool[], uri: string): Tool[] {
    const scheme = `${uri.split(':')[0]}:`;
    const tests = [
      (each: Resource) => each.uri === uri,
      ({ uriTemplate }: Resource) => uri.startsWith(uriTemplate?.split('{')[0] || '\0'),
      (each: Resource) => String(each.uri).startsWith(scheme),
    ];
    const found = tests.map((test) =>
      chosen.filter((reader) =>
        listed
          .get(reader)
          ?.filter(isRecord)
          .some(test as never),
      ),
    );
    return found.find((each) => each.length > 0) ?? [];
  }

  return {
    resources(argument: unknown) {
      const server = isRecord(argument) ? argument.server : argument;
      if (typeof (server ?? '') !== 'string') refuse('resources', RESOURCE_USAGE.resources);
      const chosen = choose('resources', server);
      if (chosen.length === 0) attempt();
      return list(chosen);
    },
    async read(argument: unknown) {
      const { uri, server } = isRecord(argument) ? argument : { uri: argument, server: undefined };
      if (typeof uri !== 'string') return refuse('read', RESOURCE_USAGE.read);
      const chosen = choose('read', server);
      if (chosen.length === 0) return refuse('read', 'No server has resources here.');
      // A URI may itself be private, so it is never tried on each server in turn.
      if (chosen.length > 1) await list(chosen.filter((reader) => !listed.has(reader)));
      const [owner, rival] = chosen.length === 1 ? chosen : owners(chosen, uri);
      if (owner && !rival) return call(owner, { uri });
      return refuse(
        'read',
        `Cannot tell which server has ${uri}. Pass "uri" and "server", one of: ${namesOf(chosen)}.`,
      );
    },
  };
}

function namesOf(readers: readonly Tool[]): string {
  return readers.map(({ origin }) => JSON.stringify(origin?.name)).join(', ') || 'none';
}
