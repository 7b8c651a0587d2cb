import { Client, type ClientOptions, type RequestOptions } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { isRecord } from '../../core/json/value.js';
import { packageVersion } from '../../core/package.js';

export type Result = Record<string, unknown>;

const ANY_RESULT = z.custom<Result>(isRecord);
const READ_BY_US = ['tools/list', 'tools/call', 'resources/list', 'resources/templates/list', 'resources/read'];

/** The SDK's own result schemas refuse a whole list or result for one odd part, and drop `__proto__` keys. */
export class LenientClient extends Client {
  constructor(options: ClientOptions) {
    super({ name: 'polyptc', version: packageVersion() }, options);
    for (const method of READ_BY_US) this.acceptResultType(method, 'complete');
  }

  /** Gives the result as it came. */
  ask(method: string, params: Result, options?: RequestOptions): Promise<Result> {
    return super.request({ method, params }, ANY_RESULT, options);
  }

  // `callTool`, which mirrors arguments into headers where a tool asks for that, sends its request through here.
  // biome-ignore lint/suspicious/noExplicitAny: it stands for all of the SDK's overloads
  override request(request: any, ...rest: any[]): Promise<any> {
    if (request.method === 'tools/call') return this.ask(request.method, request.params, rest[0]);
    return super.request(request, rest[0], rest[1]);
  }
}
