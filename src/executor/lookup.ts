import { isRecord } from '../core/json/value.js';
import type { BindingNamespace } from '../core/runtime.js';
import type { Sdk } from '../prompt/sdk.js';
import { RESOURCE_USAGE } from './resources.js';

const USAGE = {
  ...RESOURCE_USAGE,
  search: 'sdk.search takes some keywords, as one string, or a "query" and a "limit" of at least 1.',
  describe: 'sdk.describe takes one tool name, or a list of them.',
};

/** `sdk.search` and `sdk.describe`. They know only the tools that the program can call. */
export function lookupNamespace(
  sdk: Sdk,
  attempt: () => void,
  resources: BindingNamespace['functions'],
): BindingNamespace {
  return {
    global: 'sdk',
    errorClass: { name: 'ToolCallError', memberNameProperty: 'toolName' },
    usage: (name) => USAGE[name as keyof typeof USAGE],
    functions: {
      search(argument: unknown) {
        attempt();
        const given = isRecord(argument) ? argument : { query: argument };
        const [query, limit] = [given.query ?? '', given.limit ?? 10];
        if (typeof query !== 'string' || typeof limit !== 'number' || limit < 1) throw new Error(USAGE.search);
        return sdk.search(query, limit);
      },
      describe(argument: unknown) {
        attempt();
        const names = [isRecord(argument) ? (argument.names ?? argument.name) : argument].flat();
        if (!names.every((name) => typeof name === 'string')) throw new Error(USAGE.describe);
        return sdk.describe(names);
      },
      ...resources,
    },
  };
}
