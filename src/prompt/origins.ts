import { quote } from '../../renderers/kit/comments.js';
import { compareText, shorten } from '../core/text.js';
import type { ToolSchema } from '../schema/catalog.js';
import type { ToolOrigin } from '../tools/origin.js';
import { bare } from './overview.js';

/** What the sources of these tools say of them, once for each source. */
export function originNotes(schemas: readonly ToolSchema[]): string[] {
  return notesOf('tools', originsOf(schemas));
}

/** The same for the sources that have resources alone, of which no declaration or look-up tells. */
export function resourceNotes(sdk: {
  schemas: readonly ToolSchema[];
  resourceSources: readonly ToolOrigin[];
}): string[] {
  const withTools = new Set(sdk.schemas.map(({ origin }) => origin?.name));
  return notesOf(
    'resources',
    sdk.resourceSources.filter(({ name }) => !withTools.has(name)),
  );
}

/** How to reach resources, for a prompt that does not declare `sdk`. */
export function resourceLookup(sources: readonly ToolOrigin[]): string[] {
  const names = shorten(
    sources
      .map(({ name }) => bare(name))
      .sort(compareText)
      .join(', '),
    100,
  );
  return names ? [`\`await sdk.resources()\` lists the resources of ${names}, for \`sdk.read(uri)\`.`] : [];
}

export function originsOf(tools: readonly { origin?: ToolOrigin }[]): ToolOrigin[] {
  return tools.flatMap(({ origin }) => origin ?? []);
}

/** Every line is quoted, so none is a heading of ours. */
function notesOf(what: string, origins: readonly ToolOrigin[]): string[] {
  return [...new Map(origins.flatMap(({ name, notes }) => (notes ? [[name, notes]] : [])))]
    .sort(([a], [b]) => compareText(a, b))
    .map(
      ([name, text]) => `About the ${what} of ${quote(name)}:\n${text.replace(/\r\n?/g, '\n').replace(/^/gm, '> ')}`,
    );
}
