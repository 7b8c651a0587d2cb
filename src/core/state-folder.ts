import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where polyptc keeps what should outlast a run of the command. It may not exist yet. */
export function stateFolder(): string {
  const { XDG_STATE_HOME, LOCALAPPDATA } = process.env;
  return join(XDG_STATE_HOME || LOCALAPPDATA || join(homedir(), '.local', 'state'), 'polyptc');
}
