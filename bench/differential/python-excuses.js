// The differences that do not count: what the sandbox forbids, and what docs/runtime.md lists as intended.
const FORBIDDEN = /PermissionError|Operation not permitted|Permission denied/;

export function excuse(_name, { text }) {
  return FORBIDDEN.test(text) ? 'forbidden by the sandbox' : undefined;
}
