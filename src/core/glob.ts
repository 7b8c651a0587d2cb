/** Matches whole names. `*` stands for any text, and every other character for itself. */
export function globPattern(glob: string): RegExp {
  return new RegExp(`^${glob.replace(/\W/g, (char) => (char === '*' ? '.*' : `\\${char}`))}$`, 's');
}
