const FRAME = /^ {4}at (?:(.*) \()?(<(?:program(?: \d+)?|initializer)>):(\d+)\)?$/;

export interface SourceLocation {
  caller: string | undefined;
  file: string;
  line: number;
}

/** From now on, a stack has the programs' frames alone. Columns are left out: stripping types moves them. */
export function keepStacksToPrograms(): void {
  Error.stackTraceLimit = 40;
  Error.prepareStackTrace = (error, sites) => {
    const frames = sites.map((site) => {
      const [caller, location] = [site.getFunctionName(), `${site.getFileName()}:${site.getLineNumber()}`];
      return `    at ${caller && !caller.includes('__polyptc__') ? `${caller} (${location})` : location}`;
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
    return { caller, file, line: Number(line) };
  });
}
