import { onAbort } from '../../core/async.js';
import { type Frame, Kind, packFrame } from '../../core/protocol/frames.js';
import { Mark } from '../../core/protocol/marks.js';
import type { RunMessage } from '../../core/protocol/messages.js';
import { mayComeLate, type Worker } from '../connection/worker.js';
import { Failure } from '../failure.js';
import { CallRouter } from './calls.js';
import { ProgramCheck } from './check.js';
import { type Ending, readEnding, readNote } from './ending.js';
import { untilGraceIsOver } from './grace.js';
import { recordingFor } from './recording.js';
import type { Run } from './run.js';
import type { Program } from './source.js';
import { CANCELLED } from './stop-reasons.js';

const MAX_NOTES = 8;

/** Runs one program in a worker. Unless it ended by itself, the worker is gone when this resolves. */
export function exchange(worker: Worker, program: Program, run: Run): Promise<Ending> {
  if (run.stopReason) {
    if (!program.keep) worker.kill();
    return Promise.resolve({ failure: run.stopReason });
  }
  const { spec, settings, capture, probes } = run;
  const calls = new CallRouter(worker, run);
  const number = ++worker.runCount;
  const { probeCount } = worker;
  const isInitializer = program.name === 'initializer';
  capture.startProgram(isInitializer);
  const recording = recordingFor(run, isInitializer);
  const check = new ProgramCheck(worker, run, number);
  const notes: string[] = [];
  let ending: Ending | undefined;
  let outputEnded = false;
  let heard = false;
  let finished = false;
  let alarm: NodeJS.Timeout | undefined;
  let valueBytes = 0;

  return new Promise((resolve) => {
    function finish(result: Ending): void {
      if (finished) return;
      finished = true;
      calls.close();
      probes.attach(undefined);
      clearTimeout(alarm);
      stopListening();
      stopWaiting();
      if (!run.stopReason) {
        for (const note of notes) capture.note(note);
        capture.spend(valueBytes);
      }
      const isKept = program.keep ? !run.stopReason || run.stopReason === CANCELLED : program.reuse && !run.stopReason;
      if (!isKept) worker.kill();
      worker.listen(undefined);
      resolve(run.stopReason ? { failure: run.stopReason } : result);
    }

    function finishIfComplete(): void {
      if (ending && outputEnded && (worker.alive || !run.stopReason)) finish(ending);
    }

    function receive(frame: Frame): void {
      heard = true;
      if (ending && mayComeLate(frame)) return;
      if (ending) throw new Error('it spoke after the end of its run');
      if (frame.kind === Kind.call || frame.kind === Kind.miscall) calls.receive(frame);
      else if (frame.kind === Kind.survey) check.receive(frame.payload, message);
      else if (frame.kind === Kind.cancelCall) calls.cancel(frame.id);
      else if (frame.kind === Kind.attach) run.attachments.receive(frame, () => run.admitsFile());
      else if (frame.kind === Kind.recording) recording.receive(frame);
      else if (frame.kind === Kind.idle) calls.whenAllStarted(() => probes.answered(frame.id));
      else if (frame.kind === Kind.alarm) {
        clearTimeout(alarm);
        const wake = (): void => worker.channel.send(packFrame(Kind.wake));
        if (frame.target === 0) wake();
        else alarm = setTimeout(wake, Math.min(frame.target, 2 ** 31 - 1));
      } else if (frame.kind === Kind.note && notes.length < MAX_NOTES) notes.push(readNote(frame));
      else if (frame.id !== number) throw new Error(`a message of kind ${frame.kind} is not for this run`);
      else {
        ending = check.refusal ? { failure: check.refusal } : readEnding(frame, message, settings.language);
        calls.finish();
        if (!isInitializer) run.endCalls();
        if (frame.kind === Kind.return) valueBytes = frame.payload.length;
        if (ending.failure?.kind === 'output-limit') valueBytes = Infinity;
        finishIfComplete();
      }
    }

    worker.listen({
      frame: receive,
      text(bytes) {
        heard = true;
        capture.text(bytes);
      },
      mark(kind, id) {
        if (kind === Mark.image) capture.image(id);
        else capture.startLastExpression();
      },
      outputEnded() {
        outputEnded = true;
        finishIfComplete();
      },
      failed: (failure) => run.stop(failure),
    });
    const stopWaiting = worker.onEnded((how) => {
      const failure = new Failure('worker-exit', `The worker ${how} before the program finished.`);
      // If a probe followed the program, it may be only the probe that went unread.
      const unread = worker.channel.missedMessage && !heard && worker.probeCount === probeCount;
      finish(ending ?? { failure, unread });
    });
    const message: RunMessage = {
      ...program,
      namespaces: spec.bindings.map(({ global, errorClass }, index) => ({
        global,
        errorClass,
        functions: calls.names[index] as string[],
      })),
      retain: settings.retainState,
      marker: worker.marker,
      maxMessageBytes: settings.maxMessageBytes,
      maxOutputBytes: settings.maxOutputBytes,
      attachments: run.attachments.limits,
      lenient: run.lenient,
      check: !isInitializer && run.caller.observer?.check !== undefined,
      mode: spec.sandboxPolicy.mode,
      network: spec.sandboxPolicy.network,
      recording: recording.sent,
    };
    worker.channel.send(packFrame(Kind.run, number, 0, JSON.stringify(message)));
    probes.attach(worker);
    const stopListening = onAbort(run.signal, () => {
      calls.close();
      if (!program.keep || run.stopReason !== CANCELLED) return worker.kill();
      worker.channel.send(packFrame(Kind.cancel, number));
      untilGraceIsOver(worker.pid, () => finished).then(() => finished || worker.kill());
    });
  });
}
