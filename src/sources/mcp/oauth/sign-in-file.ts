import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type {
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import * as z from 'zod';
import { InputError, readText } from '../../../core/files.js';
import { parseJsonc } from '../../../core/jsonc.js';
import { stateFolder } from '../../../core/state-folder.js';
import { withLock } from './lock.js';

const FORMAT = 1;

/** What `polyptc login` keeps for one server. */
export interface SignIn {
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  discovery?: OAuthDiscoveryState;
  /** The scopes that the next sign-in asks for. */
  scope?: string;
}

const schema = z.object({
  format: z.literal(FORMAT),
  client: z.looseObject({ client_id: z.string() }).optional(),
  tokens: z.looseObject({ access_token: z.string() }).optional(),
  discovery: z.looseObject({ authorizationServerUrl: z.string() }).optional(),
  scope: z.string().optional(),
});

/** Named by the whole address, so that a config cannot get one server's token sent to another. */
export function signInPath(url: string): string {
  const { href, hostname } = new URL(url);
  const digest = createHash('sha256').update(href).digest('hex').slice(0, 32);
  return join(stateFolder(), 'sign-ins', `${hostname.replace(/[^\w.-]/g, '_').slice(0, 100)}-${digest}.json`);
}

export function readSignIn(url: string): SignIn | undefined {
  const file = signInPath(url);
  if (!existsSync(file)) return undefined;
  const { value } = parseJsonc(readText(file), file);
  const parsed = schema.safeParse(value);
  if (parsed.success) return value as SignIn;
  const isNewer = Number((value as { format?: unknown } | null)?.format) > FORMAT;
  throw new InputError(`${file} ${isNewer ? 'is from a newer polyptc' : 'is not a saved sign-in'}. Sign in again.`);
}

/**
 * Saves what `change` gives, if anything. No other process changes the file meanwhile, and none sees half of it. Only
 * its owner can read it.
 */
export async function updateSignIn(
  url: string,
  change: () => SignIn | undefined | Promise<SignIn | undefined>,
): Promise<void> {
  const file = signInPath(url);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  await withLock(`${file}.lock`, async () => {
    const signIn = await change();
    if (signIn === undefined) return;
    const draft = `${file}.${randomUUID()}`;
    writeFileSync(draft, `${JSON.stringify({ format: FORMAT, ...signIn }, undefined, 2)}\n`, { mode: 0o600 });
    renameSync(draft, file);
  });
}
