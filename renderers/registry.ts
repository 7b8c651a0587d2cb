import type { Renderer } from './kit/renderer.js';
import { pythonRenderer } from './python/index.js';
import { typescriptRenderer } from './typescript/index.js';

const byLanguage = new Map<string, Renderer>();
let isRereading = false;

/** Runs a module for a second time. A renderer that it registers again is no conflict, and the first one stays. */
export async function rereading<T>(load: () => Promise<T>): Promise<T> {
  isRereading = true;
  try {
    return await load();
  } finally {
    isRereading = false;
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
    if (isRereading && byLanguage.has(language)) return () => {};
    if (byLanguage.has(language)) throw new Error(`A renderer for ${JSON.stringify(language)} is registered already.`);
    byLanguage.set(language, renderer);
    return () => void (byLanguage.get(language) === renderer && byLanguage.delete(language));
  },

  get(language: string): Renderer {
    const renderer = byLanguage.get(language);
    if (renderer) return renderer;
    throw new Error(
      `There is no renderer for ${JSON.stringify(language)}. There are: ${renderers.languages().join(', ')}. Add one with renderers.register.`,
    );
  },

  languages(): string[] {
    return [...byLanguage.keys()].sort();
  },
};

renderers.register(pythonRenderer);
renderers.register(typescriptRenderer);
