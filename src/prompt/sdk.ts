import { createHash } from 'node:crypto';
import type { Renderer } from '../../renderers/kit/renderer.js';
import { showValue } from '../core/errors.js';
import { encodeJson } from '../core/json/codec.js';
import { nearest } from '../core/nearest.js';
import { shorten } from '../core/text.js';
import { type CatalogReading, readCatalog, type ToolSchema } from '../schema/catalog.js';
import type { ToolOrigin } from '../tools/origin.js';
import { indexLine } from './listing.js';
import { originNotes } from './origins.js';
import { toolsAt } from './overview.js';
import { toolRanker } from './search/rank.js';

const MOST_FAULTS = 10;
const MOST_DECLARED = 3;
/** The best match is declared whatever its length, and the next ones while all fit in this. */
const DECLARED_CHARS = 8000;

const digests = new WeakMap<ToolSchema, string>();

/** One list of tools in one language. Whatever is asked of it is worked out once. */
export class Sdk {
  readonly byName: ReadonlyMap<string, ToolSchema>;
  readonly aliases: ReadonlyMap<string, string>;
  readonly #usages = new Map<string, string>();
  #reading: CatalogReading | undefined;
  #declarations: string | undefined;
  #rank: ReturnType<typeof toolRanker> | undefined;

  constructor(
    readonly schemas: readonly ToolSchema[],
    readonly renderer: Renderer,
    /** The sources that have resources, which may have no tools. */
    readonly resourceSources: readonly ToolOrigin[] = [],
    /** Whether the scope admits `attach`. */
    readonly canAttach = true,
  ) {
    this.byName = new Map(schemas.map((schema) => [schema.name, schema]));
    this.aliases = renderer.aliases?.([...this.byName.keys()]) ?? new Map();
  }

  get reading(): CatalogReading {
    this.#reading ??= readCatalog(this.schemas);
    return this.#reading;
  }

  get declarations(): string {
    this.#declarations ??= this.#declare(this.reading.catalog, { canAttach: this.canAttach });
    return this.#declarations;
  }

  /** The declarations of some of the tools, with the types that they need. */
  declare(schemas: readonly ToolSchema[], reservedNames: Iterable<string> = []): { text: string; typeNames: string[] } {
    const { catalog, typeNames } = readCatalog(schemas, reservedNames);
    return {
      text: this.#declare({ ...catalog, toolNames: [...this.byName.keys()] }, { toolsOnly: true }),
      typeNames,
    };
  }

  /** One wrong name among several is only mentioned, so that it does not cost the others a turn. */
  describe(names: readonly string[]): string {
    const found = names.flatMap((name) => this.#lookUp(name) ?? []);
    const faults = names
      .filter((name) => !this.#lookUp(name))
      .slice(0, MOST_FAULTS)
      .map((name) => this.#missing(name));
    if (found.length === 0 && faults.length > 0) throw new Error(faults.join('\n'));
    const schemas = [...new Set(found)];
    return [this.declare(schemas).text, ...originNotes(schemas), ...faults].join('\n');
  }

  /** The declarations of the best few matches, and a line for the others. Without keywords, it only lists tools. */
  search(query: string, limit: number): string {
    const listed = query.trim() === '' ? this.schemas : toolsAt(this.schemas, query.trim());
    if (listed.length > 0) return listed.map((schema) => indexLine(schema, 80)).join('\n');
    this.#rank ??= toolRanker(this.schemas);
    const hits = this.#rank(query.slice(0, 1000)).slice(0, limit);
    if (hits.length === 0) return `No tool matches ${JSON.stringify(shorten(query, 100))}.`;
    const names = hits.slice(0, MOST_DECLARED).map(({ name }) => name);
    while (names.length > 1 && this.describe(names).length > DECLARED_CHARS) names.pop();
    // Declarations are in name order, so the lines give the ranking.
    const lines = hits.map((schema, rank) => indexLine(schema, rank < names.length ? 48 : 200));
    return `${lines.join('\n')}\n\n${this.describe(names)}`;
  }

  /** How to call a tool, for the error of a call that got it wrong. */
  usage(name: string): string {
    let usage = this.#usages.get(name);
    if (usage === undefined) {
      const { catalog } = readCatalog([{ ...this.#find(name), outputSchema: undefined }]);
      const [tool] = catalog.tools;
      usage = `Usage: ${shorten((tool && this.renderer.signature?.(tool, catalog)) ?? this.declare([this.#find(name)]).text, 2000)}`;
      this.#usages.set(name, usage);
    }
    return usage;
  }

  #declare(...given: Parameters<Renderer['declarations']>): string {
    return asText(this.renderer.declarations(...given), 'declarations');
  }

  #lookUp(name: string): ToolSchema | undefined {
    return this.byName.get(name) ?? this.byName.get(this.aliases.get(name) ?? '');
  }

  #find(name: string): ToolSchema {
    const schema = this.#lookUp(name);
    if (schema) return schema;
    throw new Error(this.#missing(name));
  }

  #missing(name: string): string {
    const near = nearest(name, [...this.byName.keys()]);
    return `There is no tool ${JSON.stringify(name)}. ${near ? `Did you mean ${JSON.stringify(near)}?` : 'Find one with sdk.search.'}`;
  }
}

/** What one of a renderer's functions returned. */
export function asText(returned: unknown, member: keyof Renderer): string {
  if (typeof returned === 'string') return returned;
  throw new TypeError(`A renderer's ${member} must return a string, and this one returned ${showValue(returned)}.`);
}

/** Equal for tools that are declared alike, however their schemas are written. */
export function digestOf(schema: ToolSchema): string {
  let digest = digests.get(schema);
  if (digest === undefined) {
    digest = createHash('sha256')
      .update(encodeJson(readCatalog([schema]).catalog))
      .digest('hex')
      .slice(0, 16);
    digests.set(schema, digest);
  }
  return digest;
}
