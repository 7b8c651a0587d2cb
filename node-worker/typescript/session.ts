import { AsyncResource } from 'node:async_hooks';
import process from 'node:process';
import timers from 'node:timers';
import { encodeJson } from '../../src/core/json/codec.js';
import type { Compiled } from '../../src/core/protocol/compiled.js';
import { type Frame, Kind, packFrame } from '../../src/core/protocol/frames.js';
import { formatMark, Mark } from '../../src/core/protocol/marks.js';
import { writeToOutputs } from '../descriptors.js';
import { Bindings } from './bindings.js';
import { CallError } from './call-error.js';
import { Channel } from './channel.js';
import { compileHere } from './compile.js';
import { droppedFrames, exceptionFrame, noteFrames, returnFrame } from './ending.js';
import { dropListeners, emitExit, replaceExit, setDefaults } from './events.js';
import { installGlobals } from './globals.js';
import { Helper } from './helper.js';
import { inspect, mark } from './output.js';
import { PendingWork } from './pending.js';
import { heldBytes, Realm } from './realm/realm.js';
import { Fingerprints } from './recording/fingerprint.js';
import { startRecording, stopRecording } from './recording/recorder.js';
import { Exit, sources } from './report.js';
import { Retained } from './retained.js';
import { liveRun, type Run, startRun } from './run.js';
import { surveyOf } from './survey.js';

const exitNow: (code: number) => never = Reflect.get(process, 'reallyExit').bind(process);
// Taken before a program, or this worker on its behalf, can replace them.
const [{ parse, stringify }, { setImmediate }] = [JSON, timers];

/** One environment: takes runs from the host, one after another, and reports how each ended. */
export function serve(): void {
  const channel = new Channel(obey, () => exitNow(0));
  const ownBindings = new Bindings(channel);
  const pending = new PendingWork(channel);
  const retained = new Retained();
  /** Failed calls that nothing has awaited yet. The program may still come to them. */
  const unclaimed = new Map<Promise<unknown>, unknown>();
  let fingerprints: Fingerprints | undefined;
  let active: Run | undefined;
  /** For the current or the next plain program. Once there is one, the host sends no other kind. */
  let realm: Realm | undefined;
  /** Starts the active run's program, which may have to wait for the host's verdict. */
  let begin: (() => void) | undefined;
  let conclude: (() => void) | undefined;

  function obey({ kind, id, payload }: Frame): void {
    if (kind === Kind.cancel) return cancel(id);
    if (payload.length === 0) return proceed(id);
    const run: Run = { number: id, request: parse(payload.toString()), live: true, showed: false, targets: new Map() };
    active = run;
    startRun(run, () => execute(run).catch((error) => throwUncaught(run, error)));
  }

  /** The program has passed the check. One that has not is cancelled. */
  function proceed(number: number): void {
    if (active?.number === number && active.live) startRun(active, () => begin?.());
  }

  async function execute(run: Run): Promise<void> {
    if (run.request.reuse) realm ??= new Realm();
    const bindings = realm ? new Bindings(channel, realm) : ownBindings;
    bindings.install(run);
    const compiled = run.request.compiled ?? compileHere(run);
    if (!('code' in compiled))
      return finish(run, 1, packFrame(Kind.fail, run.number, 0, encodeJson({ kind: 'exception', chain: [compiled] })));
    run.request.compiled = compiled;
    begin = () => void evaluate(run, compiled, bindings).catch((error) => throwUncaught(run, error));
    const survey = surveyOf(run, compiled, bindings.offered);
    if (survey) channel.send(packFrame(Kind.survey, run.number, 0, stringify(survey)));
    else begin();
  }

  async function evaluate(run: Run, compiled: Compiled, bindings: Bindings): Promise<void> {
    const { name, program } = run.request;
    pending.prepare(compiled);
    const outdated = startRecording(run.request, realm);
    if (outdated) channel.send(outdated);
    if (run.request.recording && run.request.retain) fingerprints ??= new Fingerprints(retained);
    sources.set(`<${name}>`, program);
    const helper = new Helper(bindings, retained);
    const given = realm ? helper.narrowed() : helper;
    let value = await (realm ?? retained).load(compiled, `<${name}>`)(given);
    let returned = value !== given;
    if (!returned) {
      const { entry, callsEntry } = helper;
      returned = entry !== undefined && !callsEntry;
      if (returned) value = await (typeof entry === 'function' ? entry() : entry);
      else [value] = await helper.lastValue();
    }
    reachEnd(run, value, returned);
  }

  function reachEnd(run: Run, value: unknown, returned: boolean): void {
    if (!run.live) return;
    // The value is read when the work that the program did not await has finished too.
    conclude = AsyncResource.bind(() => succeed(run, value, returned));
    pending.reachEnd(returned);
  }

  /** As in a script, a listener can deal with what the program itself throws, and its other work then goes on. */
  function throwUncaught(run: Run, thrown: unknown): void {
    if (run.live) process.emit('uncaughtException', thrown as Error);
    reachEnd(run, undefined, false);
  }

  function succeed(run: Run, value: unknown, returned: boolean): void {
    if (process.exitCode) return exit(run, process.exitCode);
    if (!returned && value !== undefined && !run.showed) {
      mark(Mark.lastExpression, run.number);
      inspect(value);
    }
    const ending = returnFrame(run, returned ? value : undefined);
    finish(run, 0, ...noteFrames(run, returned), ...droppedFrames(pending.dropped()), ending);
  }

  function fail(run: Run, thrown: unknown): void {
    if (!run.live) return;
    finish(
      run,
      thrown instanceof Exit ? Number(thrown.exitCode) : 1,
      exceptionFrame(run, thrown, channel.open.size > 0),
    );
  }

  function exit(run: Run, code: unknown): void {
    if (Number(code ?? 0) === 0) finish(run, 0, ...droppedFrames(pending.dropped()), returnFrame(run, undefined));
    else fail(run, new Exit(code));
  }

  /** Lets `catch` and `finally` blocks run. If they never yield, the host ends this process. */
  function cancel(number: number): void {
    const run = active;
    if (run?.number !== number) return;
    run.live = false;
    channel.abandonCalls();
    setImmediate(() => finish(run, 1, exceptionFrame(run, new Error('The run was cancelled.'))));
  }

  function finish(run: Run, exitCode: number, ...frames: Buffer[]): void {
    if (active !== run) return;
    const isInitializer = run.request.name === 'initializer';
    const late = isInitializer ? undefined : emitExit(exitCode, !run.request.keep);
    const ending = late && exitCode === 0 ? [exceptionFrame(run, late.thrown)] : frames;
    run.live = false;
    active = begin = conclude = process.exitCode = undefined;
    writeToOutputs(Buffer.from(formatMark(run.request.marker, Mark.end, run.number)));
    const fingerprint = fingerprints?.after(run);
    if (fingerprint !== undefined) channel.send(packFrame(Kind.recording, 0, 1, fingerprint));
    channel.send(...ending);
    stopRecording();
    if (realm && !realm.isSpent && channel.open.size === 0) setImmediate(renewRealm, run);
    else if (!run.request.keep) exitNow(0);
    unclaimed.clear();
    retained.endProgram();
    dropListeners(isInitializer);
    pending.abandon();
  }

  /** By now the program's microtasks have all run, and it had no other way to run again. */
  function renewRealm({ request }: Run): void {
    if (realm?.isSpent || heldBytes() > (request.reuse?.maxLeftBytes ?? 0)) exitNow(0);
    realm = new Realm();
    channel.greet();
  }

  function failCaller(thrown: unknown): void {
    const run = liveRun();
    if (run) fail(run, thrown);
  }

  installGlobals(ownBindings);
  replaceExit((code) => {
    const run = liveRun();
    if (run) exit(run, code);
  });
  setDefaults({
    uncaughtException: failCaller,
    unhandledRejection(reason, promise) {
      if (reason instanceof CallError && liveRun()) {
        unclaimed.set(promise, reason);
        channel.allowIdle(true);
      } else if (process.listenerCount('uncaughtException') > 0) return false;
      else failCaller(reason);
      return true;
    },
    rejectionHandled(promise) {
      if (unclaimed.delete(promise) && unclaimed.size === 0 && !conclude) channel.allowIdle(false);
    },
    beforeExit() {
      if (active && unclaimed.size > 0) fail(active, unclaimed.values().next().value);
      else if (conclude && pending.isOver()) conclude();
    },
  });
  channel.greet();
}
