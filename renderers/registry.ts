import type { Renderer } from './kit/renderer.js';
import { pythonRenderer } from './python/index.js';
import { typescriptRenderer } from './typescript/index.js';

const byLanguage = new Map([pythonRenderer, typescriptRenderer].map((renderer) => [renderer.language, renderer]));
// A tools module may register its renderer with another copy of polyptc than the command that loads it.
const SHARED = Symbol.for('polyptc.renderers');
if (!(SHARED in globalThis)) Object.defineProperty(globalThis, SHARED, { value: { added: new Map() } });
const allCopies: { added: Map<string, Renderer>; isRereading?: boolean } = Reflect.get(globalThis, SHARED);

/** Runs a module for a second time. A renderer that it registers again is no conflict, and the first one stays. */
export async function rereading<T>(load: () => Promise<T>): Promise<T> {
  allCopies.isRereading = true;
  try {
    return await load();
  } finally {
    allCopies.isRereading = false;
  }
}

/** The renderers, by language. An executor looks its own up by `ctx.ptcRuntime.language`. */
export const renderers = {
  /** Adds a language, and returns what removes it again. */
  register(renderer: Renderer): () => void {
    const { language } = renderer;
    const complete =
      typeof language === 'string' &&
      typeof renderer.declarations === 'function' &&
      typeof renderer.instructions === 'function' &&
      typeof renderer.runCode?.description === 'string' &&
      typeof renderer.runCode.code === 'string' &&
      ['always', 'when-silent'].includes(renderer.showsReturnValue);
    if (!complete)
      throw new TypeError('A renderer needs language, declarations, instructions, runCode and showsReturnValue.');
    if (allCopies.isRereading && byLanguage.has(language)) return () => {};
    if (byLanguage.has(language)) throw new Error(`A renderer for ${JSON.stringify(language)} is registered already.`);
    const maps = [byLanguage, allCopies.added];
    for (const map of maps) map.set(language, renderer);
    return () => {
      for (const map of maps) if (map.get(language) === renderer) map.delete(language);
    };
  },

  get(language: string): Renderer {
    const renderer = byLanguage.get(language) ?? allCopies.added.get(language);
    if (renderer) return renderer;
    throw new Error(
      `There is no renderer for ${JSON.stringify(language)}. There are: ${renderers.languages().join(', ')}. Add one with renderers.register.`,
    );
  },

  languages(): string[] {
    return [...new Set([...byLanguage.keys(), ...allCopies.added.keys()])].sort();
  },
};
