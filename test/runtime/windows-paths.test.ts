import { expect, test } from 'vitest';
import { toPosix } from '../../node-worker/pyodide/windows-paths.js';

test.each([
  ['C:\\work\\a.txt', '/C:/work/a.txt'],
  ['c:/work', '/C:/work'],
  ['D:\\', '/D:/'],
  ['/C:/work/D:\\other\\a', '/D:/other/a'],
  ['/C:/work/sub\\a', '/C:/work/sub/a'],
  ['\\\\server\\share\\a', '/UNC:/server/share/a'],
  ['/C:/work/\\\\server\\share', '/UNC:/server/share'],
  ['/C:/work/a:stream', '/C:/work/a:stream'],
  ['/lib/python3.14', '/lib/python3.14'],
])('on Windows, Python finds %s at %s', (path, expected) => {
  expect(toPosix(path)).toBe(expected);
  expect(toPosix(expected)).toBe(expected);
});
