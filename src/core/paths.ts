import { isAbsolute, relative, sep } from 'node:path';

/** Whether `path` is the folder, or anywhere beneath it. Links are not followed. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== '..' && !isAbsolute(route);
}

/** The paths that are inside none of the others. */
export function outermost(paths: readonly string[]): string[] {
  const distinct = [...new Set(paths)];
  return distinct.filter((path) => !distinct.some((other) => other !== path && isInside(other, path)));
}
