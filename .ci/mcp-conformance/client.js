// What the conformance suite runs for each scenario: the built package, used as a host would use it.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  ClientCredentialsProvider,
  CrossAppAccessProvider,
  PrivateKeyJwtProvider,
  requestJwtAuthorizationGrant,
} from '@modelcontextprotocol/client';
import { createRuntime, PtcExecutor } from '../../dist/index.js';
import { connectMcp, loginMcp } from '../../dist/mcp.js';

const MOST_SIGN_INS = 2;
const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
const client = { clientId: given.client_id, clientSecret: given.client_secret };

async function assertion({ authorizationServerUrl: audience, resourceUrl: resource }) {
  const idp = { tokenEndpoint: given.idp_token_endpoint, idToken: given.idp_id_token, clientId: given.idp_client_id };
  return (await requestJwtAuthorizationGrant({ ...idp, audience, resource })).jwtAuthGrant;
}

/** The scenarios in which no person signs in. */
const providers = {
  'auth/client-credentials-basic': () => new ClientCredentialsProvider(client),
  'auth/client-credentials-jwt': () =>
    new PrivateKeyJwtProvider({ ...client, privateKey: given.private_key_pem, algorithm: given.signing_algorithm }),
  'auth/cross-app-access-complete-flow': () => new CrossAppAccessProvider({ ...client, assertion }),
};
const server = {
  url: process.argv.at(-1),
  authProvider: providers[process.env.MCP_CONFORMANCE_SCENARIO]?.(),
  // The suite compares this address as text. Nothing fetches it.
  oauth: { ...client, clientMetadataUrl: 'https://conformance-test.local/client-metadata.json' },
};

/** Calls every tool from one program, and resolves to why that failed, if it did. */
async function callAll() {
  const onElicit = () => ({ action: 'accept', content: {} });
  const mcp = await connectMcp({ suite: server }, { strict: true, onElicit });
  const calls = mcp.tools.visible().map(({ name }) => {
    const args = name.endsWith('add_numbers') ? { a: 2, b: 3 } : {};
    return `await tools[${JSON.stringify(name)}](${JSON.stringify(args)});`;
  });
  const executor = new PtcExecutor({ ptcRuntime, tools: mcp.tools });
  const code = calls.join('\n') || '0';
  const { results } = await executor.execute({
    calls: [{ id: '1', name: 'run_code', arguments: { code, description: 'Call all' } }],
  });
  await mcp.dispose();
  return results[0].error;
}

process.env.XDG_STATE_HOME = mkdtempSync(join(tmpdir(), 'polyptc-'));
const ptcRuntime = await createRuntime({ language: 'typescript' });
try {
  for (let signIns = 0; ; signIns++) {
    const failure = await callAll().catch((error) => error);
    if (failure === undefined) break;
    if (signIns === MOST_SIGN_INS || !failure.message.includes('polyptc login')) throw new Error(failure.message);
    // The suite's sign-in page sends its visitor straight back.
    await loginMcp(server, { open: fetch });
  }
} finally {
  await ptcRuntime.dispose();
  rmSync(process.env.XDG_STATE_HOME, { recursive: true });
}
