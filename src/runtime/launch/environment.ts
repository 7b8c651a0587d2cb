/** All the environment that a worker starts from. Nothing comes from the host's, apart from `timeZone`. */
export const BASE_ENVIRONMENT = {
  LANG: 'C.UTF-8',
  PATH: '/usr/local/bin:/usr/bin:/bin',
  // A thread pool per core would use up a worker's memory limit, and does not survive a fork.
  OPENBLAS_NUM_THREADS: '1',
  OMP_NUM_THREADS: '1',
  // A program that is run again, on any replica, must walk a set of strings as it did before.
  PYTHONHASHSEED: '1',
};

/** Without TZ, a worker finds the system's zone as the host does. */
export function timeZone(): { TZ?: string } {
  const { TZ } = process.env;
  return TZ === undefined ? {} : { TZ };
}
