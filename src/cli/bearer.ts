// The ways in which `serve --http` tells who is calling.
import { createHash, timingSafeEqual } from 'node:crypto';
import { createLocalJWKSet, createRemoteJWKSet, errors, jwtVerify } from 'jose';
import { messageOf } from '../core/errors.js';
import { InputError, readText } from '../core/files.js';
import type { McpHandlerOptions } from '../mcp.js';

type Authenticate = McpHandlerOptions['authenticate'];

export interface JwtFlags {
  jwks?: string;
  issuer?: string;
  audience?: string;
}

// Faults in getting the keys. They are ours, and the token may be good.
const KEY_FAULTS = ['ERR_JOSE_GENERIC', 'ERR_JWKS_TIMEOUT', 'ERR_JWKS_INVALID'];

/** All who have the token are one tenant. */
export function byToken(token: string): Authenticate {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  const expected = digest(token);
  return (request) => (timingSafeEqual(digest(bearerOf(request)), expected) ? 'default' : undefined);
}

/** The subject is the tenant. Tools and hooks get the other claims too. */
export function byJwt({ jwks, issuer, audience }: JwtFlags): Authenticate {
  if (!jwks || !issuer || !audience) throw new InputError('--jwks, --issuer and --audience are needed together.');
  const keys = keysAt(jwks);
  return async (request) => {
    try {
      const { payload } = await jwtVerify(bearerOf(request), keys, { issuer, audience, requiredClaims: ['exp'] });
      return typeof payload.sub === 'string' && payload.sub !== ''
        ? { tenant: payload.sub, claims: payload }
        : undefined;
    } catch (error) {
      if (error instanceof errors.JOSEError && !KEY_FAULTS.includes(error.code)) return undefined;
      throw error;
    }
  };
}

function keysAt(place: string) {
  const text = /^https?:\/\//.test(place) ? undefined : readText(place);
  try {
    return text === undefined ? createRemoteJWKSet(new URL(place)) : createLocalJWKSet(JSON.parse(text));
  } catch (error) {
    throw new InputError(`--jwks ${place} is not a JSON Web Key Set: ${messageOf(error)}`);
  }
}

function bearerOf({ headers }: Request): string {
  return /^Bearer +(.+)$/i.exec(headers.get('authorization') ?? '')?.[1] ?? '';
}
