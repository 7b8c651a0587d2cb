import { Kind, packFrame } from '../../core/protocol/frames.js';
import type { RunMessage } from '../../core/protocol/messages.js';
import type { Worker } from '../connection/worker.js';
import { judgeSurvey, type Refusal } from '../diagnostics/check.js';
import { readSurvey } from '../diagnostics/read.js';
import type { Run } from './run.js';

/** Answers the one `survey` that a worker may send before its program starts: with `cancel`, or with an empty `run`. */
export class ProgramCheck {
  refusal: Refusal | undefined;
  #isDone = false;

  constructor(
    private readonly worker: Worker,
    private readonly run: Run,
    private readonly runNumber: number,
  ) {}

  receive(payload: Buffer, message: RunMessage): void {
    const { caller, settings, signal } = this.run;
    const check = caller.observer?.check;
    if (this.#isDone || !message.check || check === undefined)
      throw new Error('it sent a survey that nobody asked for');
    this.#isDone = true;
    const survey = readSurvey(payload);
    caller
      .inContext(() => judgeSurvey(survey, message, settings.language, check))
      // A check that cannot be made proves nothing. Each call is still validated when it comes.
      .catch(() => undefined)
      .then((refusal) => {
        this.refusal = refusal;
        if (!signal.aborted && this.worker.alive)
          this.worker.channel.send(packFrame(refusal ? Kind.cancel : Kind.run, this.runNumber));
      });
  }
}
