import { readFileSync } from 'node:fs';
import { lazyRequire } from '../../src/core/package.js';

/**
 * Reads a Handlebars template now, and returns what fills it in. Nothing is escaped, and no value
 * is ever read as a template. The file's line ends do not matter. The build puts each template's text
 * in the place of its URL, so that it travels in a bundle.
 */
export function loadTemplate<Values extends object>(file: URL | { text: string }): (values: Values) => string {
  const source = ('text' in file ? file.text : readFileSync(file, 'utf8')).replaceAll('\r\n', '\n');
  let fill: ((values: Values) => string) | undefined;
  return (values) => {
    fill ??= (lazyRequire('handlebars') as typeof import('handlebars'))
      .create()
      .compile(source, { noEscape: true, knownHelpersOnly: true });
    return fill(values);
  };
}
