import { onTestFinished, vi } from 'vitest';
import { Kind, packFrame } from '../../src/core/protocol/frames.js';
import { Worker } from '../../src/runtime/connection/worker.js';

/**
 * Lets a test take the host's part in probes. `hold` is a binding whose calls stay open until the test settles them.
 * `idle` frames stop here, and the calls that the worker cancels are listed by their argument's `n`.
 */
export function tapWire() {
  const answers = new Map();
  const argumentsById = new Map();
  const held = new Map();
  const cancelled = [];
  let worker;
  let speaker;
  let lastProbe = 0;
  const { listen } = Worker.prototype;
  const spy = vi.spyOn(Worker.prototype, 'listen').mockImplementation(function (listener) {
    const frame = (heard) => {
      speaker = this;
      if (heard.kind === Kind.idle) return answers.get(heard.id)();
      if (heard.kind === Kind.cancelCall) cancelled.push(argumentsById.get(heard.id));
      if (heard.kind === Kind.call && heard.payload.includes('"n"'))
        argumentsById.set(heard.id, JSON.parse(heard.payload).n);
      listener.frame(heard);
    };
    listen.call(this, listener && { ...listener, frame });
  });
  onTestFinished(() => spy.mockRestore());
  return {
    held,
    cancelled,
    hold({ n }) {
      worker = speaker;
      return new Promise((resolve) => held.set(n, resolve));
    },
    /** Resolves when the worker says that it is idle. */
    probe() {
      worker.channel.send(packFrame(Kind.probe, ++lastProbe));
      return new Promise((resolve) => answers.set(lastProbe, resolve));
    },
    /** Resolves when the reply has been written. */
    async settle(n) {
      held.get(n)(null);
      await new Promise(setImmediate);
    },
  };
}
