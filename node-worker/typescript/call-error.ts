/** What every error class of a namespace extends. */
export class CallError extends Error {}
