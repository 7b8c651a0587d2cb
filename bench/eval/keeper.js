// Keeps a run's servers alive between the turns that come from a shell.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { openSync, rmSync } from 'node:fs';
import { createConnection, createServer } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const IDLE_MS = 600_000;
const SCRIPT = fileURLToPath(import.meta.url);

const socketOf = (run) => join(run.folder, 'keeper.sock');

export async function send(run, request) {
  const reply = await json(createConnection(socketOf(run)).end(JSON.stringify(request)));
  if (reply.error) throw new Error(reply.error);
  return reply;
}

/** Starts the keeper unless it is running, and resolves to what the model is shown. */
export async function wake(run) {
  const prompt = await send(run, {}).catch(() => undefined);
  if (prompt) return prompt;
  const logPath = join(run.folder, 'keeper.log');
  const output = openSync(logPath, 'a');
  const child = fork(SCRIPT, [JSON.stringify(run)], { detached: true, stdio: ['ignore', output, output, 'ipc'] });
  const [ready] = await Promise.race([once(child, 'message'), once(child, 'exit')]);
  if (ready !== 'ready') throw new Error(`The servers did not start. See ${logPath}.`);
  child.disconnect();
  child.unref();
  return send(run, {});
}

async function keep(run) {
  const { connect } = await import('./connect.js');
  const { system, tools, call, close } = await connect(run);
  const stop = () => server.close(() => close().finally(() => process.exit()));
  const idle = setTimeout(stop, IDLE_MS);
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const chunks = [];
    socket.on('error', console.error).on('data', (chunk) => chunks.push(chunk));
    socket.on('end', async () => {
      idle.refresh();
      const request = JSON.parse(Buffer.concat(chunks));
      const reply = request.name
        ? call(request.name, request.args).catch(({ message }) => ({ error: message }))
        : { system, tools };
      socket.end(JSON.stringify(await reply));
      if (request.stop) stop();
    });
  });
  rmSync(socketOf(run), { force: true });
  server.listen(socketOf(run), () => process.send('ready'));
}

if (process.argv[1] === SCRIPT) await keep(JSON.parse(process.argv[2]));
