/** An error like the one that the kernel's sandbox causes. */
export function denial(syscall: string, path?: string): Error {
  const message = `EACCES: permission denied, ${syscall}${path === undefined ? '' : ` '${path}'`}`;
  return Object.assign(new Error(message), { code: 'EACCES', syscall, path });
}
