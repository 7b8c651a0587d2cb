const FRAME = /^ {4}at (?:async )?(?:(.*) \()?(<(?:program(?: \d+)?|initializer)>):(\d+)\)?$/;
// What the engine puts around a function's name, as in `new Store` or `Object.get [as read]`.
const AROUND_NAME = /^new |^[^ .]+\.| \[as .*\]$|<anonymous>/g;

interface SourceLocation {
  caller: string | undefined;
  file: string;
  line: number;
}

/** From now on, a stack has the programs' frames alone. Columns are left out: stripping types moves them. */
export function keepStacksToPrograms(): void {
  Error.stackTraceLimit = 40;
  Error.prepareStackTrace = (error, sites) => {
    const frames = sites.map((site) => {
      const frame = `    at ${String(site).replace(/:\d+(\)?)$/, '$1')}`;
      // A function with no name takes that of what it is assigned to, which may be of our making.
      return frame.includes('__polyptc__') ? `    at ${site.getFileName()}:${site.getLineNumber()}` : frame;
    });
    return [Error.prototype.toString.call(error), ...frames.filter((frame) => FRAME.test(frame))].join('\n');
  };
}

export function framesOf(error: Error): string[] {
  const lines = String(error.stack).split('\n');
  return lines.slice(lines.findLastIndex((line) => !FRAME.test(line)) + 1);
}

export function locationsOf(error: Error): SourceLocation[] {
  return framesOf(error).map((frame) => {
    const [, caller, file = '', line] = FRAME.exec(frame) ?? [];
    return { caller: caller?.replace(AROUND_NAME, '') || undefined, file, line: Number(line) };
  });
}
