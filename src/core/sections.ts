/** A prompt's SDK and its environment, for a place that can hold only text about `run_code` itself. */
export function programGuide({ sections }: { sections: readonly { name: string; text: string }[] }): string {
  return sections.flatMap(({ name, text }) => (name === 'tools:ptc-only' ? [] : text)).join('\n\n');
}
