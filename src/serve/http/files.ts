// A file that a program attached stays in its batch's stored result. A link names it, and opens only for its tenant.
import { isUtf8 } from 'node:buffer';
import { type ReadResourceResult, type ResourceLink, ResourceNotFoundError } from '@modelcontextprotocol/server';
import type { RunFile } from '../../index.js';
import { agentOf } from './agents.js';
import type { Exchange } from './exchange.js';
import type { Plan } from './plan.js';
import { Refusal } from './refusal.js';

export function linkTo({ service, request, seals }: Exchange, { id, conversation }: Plan, file: RunFile): ResourceLink {
  const { name, mimeType, data } = file;
  const url = new URL(service.settings.url ?? request.url);
  url.search = `file=${seals.seal('file', { id, conversation, name })}`;
  return { type: 'resource_link', uri: url.href, name, mimeType, size: data.length };
}

/** A program wrote the file, so a browser must save it and never run it. */
export async function download(exchange: Exchange): Promise<Response> {
  const file = await find(exchange, exchange.request.url);
  if (file === undefined) throw new Refusal(404, 'There is no such file. It may have been deleted.');
  const name = encodeURIComponent(file.name).replace(/['()*]/g, (char) => `%${char.charCodeAt(0).toString(16)}`);
  const headers = {
    'content-type': file.mimeType,
    'content-disposition': `attachment; filename*=UTF-8''${name}`,
    'content-security-policy': 'sandbox',
    'x-content-type-options': 'nosniff',
    'cache-control': 'private, no-store',
  };
  return new Response(file.data as Uint8Array<ArrayBuffer>, { headers });
}

export async function readResource(exchange: Exchange, uri: string): Promise<ReadResourceResult> {
  const file = await find(exchange, uri);
  if (file === undefined) throw new ResourceNotFoundError(uri);
  const data = Buffer.from(file.data);
  const body = isUtf8(data) ? { text: data.toString() } : { blob: data.toString('base64') };
  return { contents: [{ uri, mimeType: file.mimeType, ...body }] };
}

async function find({ seals, service, identity }: Exchange, uri: string): Promise<RunFile | undefined> {
  const link = URL.canParse(uri) && seals.open('file', new URL(uri).searchParams.get('file'));
  if (!link) return undefined;
  const key = { agent: agentOf(identity.tenant, link.conversation), id: link.id };
  // Once its batch is deleted, the id may be that of a new one, which a download must not continue.
  if ((await service.store.read(key))?.status !== 'done') return undefined;
  const { results } = await service.executor.resume(key);
  return results.flatMap(({ run }) => run?.files ?? []).find(({ name }) => name === link.name);
}
