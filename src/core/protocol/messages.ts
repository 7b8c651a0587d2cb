import type { JsonValue } from '../json/value.js';
import type { Recording } from '../runtime.js';
import type { AttachmentLimits } from './attachments.js';
import type { Compiled } from './compiled.js';

/** The payload of a `run` frame. */
export interface RunMessage {
  program: string;
  /** For TypeScript, unless the host leaves the worker to compile it. */
  compiled?: Compiled;
  /** What tracebacks call this program. */
  name: string;
  /** Functions are numbered in this order, across all namespaces. */
  namespaces: { global: string; functions: string[]; errorClass?: ErrorClass }[];
  /** Whether another program follows in this environment. */
  keep: boolean;
  /** Set if the process is to serve again in a fresh environment, unless it then holds more than this. */
  reuse?: { maxLeftBytes: number };
  /** Whether the runtime retains state, so that finished runs may leave work behind. */
  retain: boolean;
  marker: string;
  maxMessageBytes: number;
  maxOutputBytes: number;
  attachments: AttachmentLimits;
  /** As in `RunOptions`. */
  lenient: boolean;
  /** Whether the worker is to send a `survey` of the program, and wait for the verdict. */
  check: boolean;
  mode: string;
  network: boolean;
  /** As in `RunOptions`. `folders` lead from the working folder to the workspace, if there is one, and to its links. */
  recording?: Pick<Recording, 'seed' | 'chunks' | 'replies'> & { folders: string[] };
}

export interface ErrorClass {
  name: string;
  /** The property of an instance that holds the function's name. */
  memberNameProperty: string;
}

/** The payload of a `reject` frame. */
export interface RejectMessage {
  /** The function that failed. */
  name: string;
  message: string;
  code?: string;
  data?: JsonValue;
}
