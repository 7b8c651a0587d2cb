import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import { execa } from 'execa';
import { atMost, ignore } from '../../core/async.js';
import { messageOf } from '../../core/errors.js';
import { tagText, untagText } from '../../core/json/big-numbers.js';
import { describeExit, signalGroup } from '../../core/process/group.js';
import { onLines } from '../../core/process/lines.js';
import { reapAfterHost } from '../../core/process/reaper.js';
import type { McpServerConfig } from './config.js';

const EXIT_GRACE_MS = 1000;
const MAX_LINE_BYTES = 256 * 2 ** 20;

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

  constructor(private readonly server: McpServerConfig) {}

  async start(): Promise<void> {
    const child = spawn(this.server);
    this.#child = child;
    const { pid } = child;
    const callOffReaper = pid === undefined ? ignore : reapAfterHost({ group: pid });
    let errors = '';
    let lineBytes = 0;
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      errors = (errors + text).slice(-4000);
    });
    child.stdout.on('data', (chunk: Buffer) => {
      lineBytes = chunk.includes(0x0a) ? 0 : lineBytes + chunk.length;
      if (lineBytes > MAX_LINE_BYTES) this.#abandon(`sent a message of more than ${MAX_LINE_BYTES} bytes`);
    });
    onLines(child.stdout, (line) => this.#receive(line));
    child.once('exit', () => pid && signalGroup(pid, 'SIGKILL'));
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

  async send(message: JSONRPCMessage): Promise<void> {
    if (this.#child?.stdin.writable) this.#child.stdin.write(`${untagText(JSON.stringify(message))}\n`);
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

  #receive(line: string): void {
    // Servers do log to standard output.
    if (!/^\s*\{/.test(line) || !line.includes('"jsonrpc"')) return;
    let message: JSONRPCMessage;
    try {
      message = JSON.parse(tagText(line));
    } catch (error) {
      // An answer that is refused would leave a call waiting.
      if (!(error instanceof SyntaxError)) this.#abandon(`sent a message that cannot be read: ${messageOf(error)}`);
      return;
    }
    if (message?.jsonrpc === '2.0') this.onmessage?.(message);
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
  return execa(command, args, { ...options, env: { ...getDefaultEnvironment(), ...env }, cwd });
}
