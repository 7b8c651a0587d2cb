// Runs under workerd: each request's body is a program for Cloudflare's durable runtime.
import { DurableObject } from 'cloudflare:workers';
import { CodemodeConnector, createCodemodeRuntime, DynamicWorkerExecutor } from '@cloudflare/codemode';

export { CodemodeRuntime } from '@cloudflare/codemode';

class Tools extends CodemodeConnector {
  name = () => 'tools';
  tools = () => ({ add: { execute: ({ a, b }) => a + b } });
}

export class Agent extends DurableObject {
  runtime = createCodemodeRuntime({
    ctx: this.ctx,
    executor: new DynamicWorkerExecutor({ loader: this.env.LOADER }),
    connectors: [new Tools(this.ctx, this.env)],
  });

  async fetch(request) {
    return Response.json(await this.runtime.execute({ code: await request.text() }));
  }
}

export default { fetch: (request, { AGENT }) => AGENT.getByName('agent').fetch(request) };
