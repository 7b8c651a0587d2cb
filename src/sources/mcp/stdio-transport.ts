import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import { execa } from 'execa';
import { atMost, ignore } from '../../core/async.js';
import { untagText } from '../../core/json/big-numbers.js';
import { describeExit, endLeftovers, signalGroup } from '../../core/process/group.js';
import { onLines } from '../../core/process/lines.js';
import { reapAfterHost } from '../../core/process/reaper.js';
import { NotSentError } from './failures.js';
import { readLine } from './messages.js';
import type { McpServerConfig } from './server-config.js';

const EXIT_GRACE_MS = 1000;
const LOG_FLUSH_MS = 200;
const MAX_LOG_CHARS = 2 ** 16;
const MAX_LINE_BYTES = 256 * 2 ** 20;
const NETWORK_VARIABLE =
  /^((https?|all|no)_proxy|node_use_(env_proxy|system_ca)|node_extra_ca_certs|ssl_cert_(file|dir)|(requests|curl)_ca_bundle)$/i;

/**
 * Speaks to a server that it starts. The SDK's own transport rounds large integers, and ends only
 * the process that it started, not the one that `npx` then started.
 */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** How the server ended, and the last of its standard error. */
  exitReason = '';
  #child: ReturnType<typeof spawn> | undefined;
  #gone: Promise<void> = Promise.resolve();

  constructor(
    private readonly server: McpServerConfig,
    private readonly onLog: (line: string) => void,
  ) {}

  async start(): Promise<void> {
    const child = spawn(this.server);
    this.#child = child;
    const { pid } = child;
    const callOffReaper = pid === undefined ? ignore : reapAfterHost({ group: pid });
    let errors = '';
    let lineBytes = 0;
    let unfinished = '';
    let flush: NodeJS.Timeout | undefined;
    const log = (line: string): void => void (line.trim() && this.onLog(line));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      errors = (errors + text).slice(-4000);
      const lines = (unfinished + text).split(/\r?\n/);
      unfinished = text.length + unfinished.length > MAX_LOG_CHARS && lines.length === 1 ? '' : (lines.pop() as string);
      lines.forEach(log);
      // A prompt to sign in may end without a line feed.
      clearTimeout(flush);
      flush = setTimeout(() => {
        log(unfinished);
        unfinished = '';
      }, LOG_FLUSH_MS).unref();
    });
    child.stdout.on('data', (chunk: Buffer) => {
      lineBytes = chunk.includes(0x0a) ? 0 : lineBytes + chunk.length;
      if (lineBytes > MAX_LINE_BYTES) this.#abandon(`sent a message of more than ${MAX_LINE_BYTES} bytes`);
    });
    onLines(child.stdout, (line) => {
      for (const message of readLine(line)) this.onmessage?.(message);
    });
    child.once('exit', () => pid && endLeftovers(pid));
    this.#gone = child.then(({ exitCode, signal, code }) => {
      callOffReaper();
      const how =
        code === 'ENOENT'
          ? `${JSON.stringify(this.server.command)}${this.server.cwd ? `, or its folder ${this.server.cwd},` : ''} was not found`
          : pid === undefined
            ? `could not be started (${code})`
            : describeExit(exitCode, signal);
      this.exitReason ||= `its command ${how}.${errors.trim() && ` Its standard error:\n${errors.trim()}`}`;
      this.onclose?.();
    });
  }

  send(message: JSONRPCMessage): Promise<void> {
    return new Promise((resolve, reject) => {
      const refuse = (): void => reject(new NotSentError('its command no longer reads its input'));
      const settle = (error?: Error | null): void => void (error ? refuse() : resolve());
      if (this.#child?.stdin.writable) this.#child.stdin.write(`${untagText(JSON.stringify(message))}\n`, settle);
      else refuse();
    });
  }

  async close(): Promise<void> {
    const pid = this.#child?.pid;
    this.#child?.stdin.end();
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      await atMost(EXIT_GRACE_MS, this.#gone);
      if (pid && this.#child?.exitCode === null && this.#child.signalCode === null) signalGroup(pid, signal);
    }
    await atMost(EXIT_GRACE_MS, this.#gone);
  }

  #abandon(why: string): void {
    this.exitReason ||= `it ${why}`;
    if (this.#child?.pid) signalGroup(this.#child.pid, 'SIGKILL');
  }
}

function spawn({ command = '', args, env, cwd }: McpServerConfig) {
  const options = {
    extendEnv: false,
    detached: process.platform !== 'win32',
    cleanup: false,
    buffer: false,
    reject: false,
    windowsHide: true,
  } as const;
  const network = Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK_VARIABLE.test(name)));
  return execa(command, args, { ...options, env: { ...getDefaultEnvironment(), ...network, ...env }, cwd });
}
