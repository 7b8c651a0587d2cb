interface Sectioned {
  sections: readonly { name: string; text: string }[];
}

/** A prompt's SDK and its environment, for a place that can hold only text about `run_code` itself. */
export function programGuide({ sections }: Sectioned): string {
  return sections.flatMap(({ name, text }) => (name === 'tools:ptc-only' ? [] : text)).join('\n\n');
}

/** An MCP server's instructions. Some clients drop them, so the environment is in the description of `run_code`. */
export function serverInstructions({ sections }: Sectioned): string {
  return programGuide({ sections: sections.filter(({ name }) => name !== 'tools:environment') });
}
