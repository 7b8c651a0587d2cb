/** What a tool's `executeRaw` gives: one result, in both of its forms. */
export interface RawResult<Result = unknown> {
  /** What `execute` would have returned. An output policy rules on this first. */
  value: Result;
  /** What `tools.name.raw(...)` gives. It is not held to the tool's `output`. */
  raw: unknown;
  /** The raw form of a value that an output policy changed. It must hold nothing else of the result. */
  rebuild(value: unknown): unknown;
}
