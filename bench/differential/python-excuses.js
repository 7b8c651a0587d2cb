// The differences that do not count: what the sandbox forbids, and what docs/programs.md lists as intended.
const FORBIDDEN = /PermissionError|Operation not permitted|Permission denied|requires write access|pidfd_open/;
// These hide the refusal. They read /etc/group, /etc/passwd and /proc.
const READS_SYSTEM_FILES = /^test_(grp|pwd|external_inspection) /;
// As root, tarfile changes a folder's owner first, and when that is refused it leaves the mode and time too.
const CHANGES_OWNER = /^test_tarfile \w+\.test_extract(_directory|all|(all)?_pathlike_\w+)$/;

export function excuse(name, { text }) {
  // Some modules start a process as they load. Nothing else excuses a test that did not run.
  if (text.startsWith('It did not run') && !text.includes('cannot start processes')) return undefined;
  const hidesRefusal = READS_SYSTEM_FILES.test(name) || (process.getuid() === 0 && CHANGES_OWNER.test(name));
  return hidesRefusal || FORBIDDEN.test(text) ? 'forbidden by the sandbox' : undefined;
}
