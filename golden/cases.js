import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { awkwardTools } from 'polyptc/testing';

const catalogs = {
  shop: JSON.parse(readFileSync(new URL('./catalogs/shop.json', import.meta.url), 'utf8')).tools,
  awkward: awkwardTools,
};

/** Every prompt that is pinned: each catalogue and language, fresh and retained, full and index. */
export const cases = Object.entries(catalogs).flatMap(([catalog, tools]) =>
  [false, true].flatMap((retainState) =>
    ['full', 'index'].flatMap((sdk) =>
      ['python', 'typescript'].map((language) => {
        const name = `${catalog}-${retainState ? 'retained' : 'fresh'}-${sdk}`;
        const dir = fileURLToPath(new URL(`./pinned/${name}`, import.meta.url));
        return {
          name,
          language,
          dir,
          request: {
            language,
            tools,
            sdk,
            retainState,
            maxSandboxMode: catalog === 'awkward' ? 'danger-full-access' : undefined,
          },
        };
      }),
    ),
  ),
);
