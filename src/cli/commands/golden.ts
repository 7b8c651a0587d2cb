import { join } from 'node:path';
import { findChange, findInstability } from '../../golden/check.js';
import { takeSnapshot } from '../../golden/snapshot.js';
import { readOptions, type StoredOptions, storedLanguages, writeGolden } from '../../golden/store.js';
import { type PromptFlags, readTools, sourceFor } from '../prompt-source.js';
import { write } from '../terminal.js';

interface GoldenFlags extends PromptFlags {
  dir: string;
  language?: string;
  reset?: boolean;
}

export async function golden(action: 'update' | 'check', flags: GoldenFlags): Promise<number> {
  const { dir } = flags;
  const offered = await readTools(flags);
  const { tools } = offered;
  const again = flags.mcp || flags.openapi || flags.tools ? await readTools(flags) : undefined;
  const stored = storedLanguages(dir);
  let status = 0;
  for (const language of flags.language ? [flags.language] : stored.length > 0 ? stored : ['python']) {
    const options = optionsOf(flags, flags.reset ? undefined : readOptions(dir, language));
    const source = sourceFor(offered, language, options);
    const fault =
      findInstability(source, again && sourceFor(again, language, options)) ??
      (action === 'check' ? findChange(source, dir, '`polyptc golden update` with the same flags') : undefined);
    if (fault) status = 1;
    else if (action === 'update') writeGolden(dir, language, takeSnapshot(source), options);
    write(
      process.stdout,
      fault ??
        `${join(dir, language)} ${action === 'update' ? 'now pins' : 'matches'} the prompt for ${tools.length} tool${tools.length === 1 ? '' : 's'}.`,
    );
    const kept = keptFlags(flags, options);
    if (!fault && action === 'update' && kept !== '')
      write(process.stdout, `It still has ${kept} from an earlier update. To drop that, pass --reset.`);
  }
  return status;
}

/** A flag that is not given is as it was at the last update. */
function optionsOf(flags: PromptFlags, last: StoredOptions = { sdk: 'auto' }): StoredOptions {
  const { sdk, retainState, packages, timeout, workspace, sandbox, network } = { ...last, ...flags };
  return {
    sdk,
    retainState,
    packages,
    timeout,
    workspace: workspace === undefined ? undefined : true,
    sandbox,
    network,
  };
}

function keptFlags(flags: PromptFlags, options: StoredOptions): string {
  return Object.entries(options)
    .filter(([key, value]) => value !== undefined && value !== 'auto' && !(key in flags))
    .map(([key, value]) => `--${key.replace('retainState', 'retain-state')}${value === true ? '' : ` ${value}`}`)
    .join(' ');
}
