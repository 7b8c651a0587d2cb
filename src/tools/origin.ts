/** Where a tool comes from. All the tools of one source share one such object. */
export interface ToolOrigin {
  /** The server's or the API's name. */
  readonly name: string;
  /** Shown to the model once, with the source's tools. */
  readonly notes?: string;
  /** Hides the source's credentials in text that the model or a listener is shown. Programs get data as it is. */
  mask?(text: string): string;
  /**
   * The credentials that calls have used since a reading of `performance.now()`. A journal notes those that a result
   * holds, so that a process that replays it hides them too.
   */
  secretsSince?(time: number): string[];
}

export function hideSecrets(secrets: readonly string[], text: string): string {
  return secrets.reduce((masked, secret) => masked.replaceAll(secret, '[secret]'), text);
}
