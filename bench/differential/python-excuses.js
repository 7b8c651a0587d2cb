// The differences that do not count: what the sandbox forbids, and what docs/runtime.md lists as intended.
const FORBIDDEN = /PermissionError|Operation not permitted|Permission denied/;
// These hide the refusal. They read /etc/group, /etc/passwd and /proc.
const READS_SYSTEM_FILES = /^test_(grp|pwd|external_inspection) /;

export function excuse(name, { text }) {
  return FORBIDDEN.test(text) || READS_SYSTEM_FILES.test(name) ? 'forbidden by the sandbox' : undefined;
}
