// An executor's agent is a tenant, or where variables are retained, one conversation of a tenant's.

export function agentOf(tenant: string, conversation?: string): string {
  return encodeURIComponent(tenant) + (conversation === undefined ? '' : `/${conversation}`);
}

export function tenantOf(agent: unknown): string {
  return decodeURIComponent(String(agent).split('/', 1)[0] as string);
}
