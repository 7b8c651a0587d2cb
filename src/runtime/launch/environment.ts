const IS_WINDOWS = process.platform === 'win32';
// On Windows, Node gives a child the host's value of each of these that it is not given.
const OTHERWISE_INHERITED = ['HOMEDRIVE', 'HOMEPATH', 'LOGONSERVER', 'USERDOMAIN', 'USERNAME'];

/** All the environment that a worker starts from. Nothing comes from the host's, apart from `timeZone`. */
export const BASE_ENVIRONMENT = {
  LANG: 'C.UTF-8',
  PATH: '/usr/local/bin:/usr/bin:/bin',
  // A thread pool per core would use up a worker's memory limit, and does not survive a fork.
  OPENBLAS_NUM_THREADS: '1',
  OMP_NUM_THREADS: '1',
  // A program that is run again, on any replica, must walk a set of strings as it did before.
  PYTHONHASHSEED: '1',
  ...(IS_WINDOWS && {
    ...Object.fromEntries(OTHERWISE_INHERITED.map((name) => [name, ''])),
    PATH: `${process.env.SystemRoot}\\System32`,
  }),
};

/** The variables that name a worker's home and its temporary folder. */
export function homeAt(folder: string): Record<string, string> {
  const names = ['HOME', 'TMPDIR', ...(IS_WINDOWS ? ['USERPROFILE', 'TEMP', 'TMP'] : [])];
  return Object.fromEntries(names.map((name) => [name, folder]));
}

/** Without TZ, a worker finds the system's zone as the host does. */
export function timeZone(): { TZ?: string } {
  const { TZ } = process.env;
  return TZ === undefined ? {} : { TZ };
}
