// zod parses a value in one step. So the items of a large value's lists are parsed ahead, a few thousand at a time
// with other runs going on between, and zod takes those results when it comes to each list.
import { isPlainObject } from '../../core/json/value.js';
import { withPatternBudget } from '../patterns/matcher.js';
import { letOthersRun, weigh } from '../steps.js';
import { MOST_LISTED } from '../violations.js';
import { type OutlineOf, tagTest } from './outline.js';

interface ParsedItems {
  values: unknown[];
  /** Each path starts with the index of an item. */
  issues: { path?: PropertyKey[] }[];
}

/** Applies no rule of the list itself, such as its length. Without `isAsync`, an async refinement makes it reject. */
type ParseItems = (items: unknown[], isAsync: boolean) => Promise<ParsedItems>;

const SLICE_WEIGHT = 4000;
const STEP_MS = 10;

/** By the schema of an item, which the branches of a union may share. */
const parsers = new WeakMap<object, ParseItems>();
let current: ListsAhead | undefined;

/** Lets lists of `item` be parsed ahead. */
export function allowAhead(item: object, parse: ParseItems): void {
  parsers.set(item, parse);
}

/** What a list of `item` gave, if it was parsed ahead. The caller may change it. */
export function parsedAhead(item: object, list: unknown): ParsedItems | undefined {
  const parsed = current?.results.get(item)?.get(list);
  return parsed && { values: parsed.values.slice(), issues: parsed.issues.map((issue) => moved(issue, 0)) };
}

function moved({ path: [index, ...rest] = [], ...issue }: ParsedItems['issues'][number], by: number): object {
  return { ...issue, path: [Number(index) + by, ...rest] };
}

/** The lists of one value. */
export class ListsAhead {
  /** By the schema of an item, then by list. */
  readonly results = new Map<object, Map<unknown, ParsedItems>>();
  /** A pattern that gave no answer in time. */
  exhaustedBy: RegExp | undefined;
  #stepStarted = performance.now();
  #isAsync = false;

  constructor(private readonly outlineOf: OutlineOf) {}

  async parse(root: object, value: unknown): Promise<void> {
    try {
      await this.#visit(root, value);
    } catch {
      // A refinement threw. The parse of the whole value meets it again, and deals with it.
    }
    await letOthersRun();
  }

  /** Runs a parse that takes the results so far. */
  use<Result>(parse: () => Result): Result {
    const outer = current;
    current = this;
    try {
      return parse();
    } finally {
      current = outer;
    }
  }

  async #visit(node: object, value: unknown): Promise<void> {
    const { choices = [], items, fields, otherFields } = this.outlineOf(node);
    for (const choice of choices) await this.#visit(choice, value);
    if (items && Array.isArray(value)) await this.#visitList(items, value);
    if (!isPlainObject(value) || !tagTest(node, this.outlineOf)(value)) return;
    for (const key of Object.keys(otherFields ? value : (fields ?? {}))) {
      const schema = fields && Object.hasOwn(fields, key) ? fields[key] : otherFields;
      if (schema && weigh(value[key], SLICE_WEIGHT) >= SLICE_WEIGHT) await this.#visit(schema, value[key]);
    }
  }

  async #visitList(item: object, list: unknown[]): Promise<void> {
    const results = this.results.get(item) ?? new Map<unknown, ParsedItems>();
    this.results.set(item, results);
    if (results.has(list)) return;
    const parsed: ParsedItems = { values: [], issues: [] };
    for (let start = 0, end = 0; end < list.length && parsed.issues.length <= MOST_LISTED; start = end) {
      for (let total = 0; end < list.length && total < SLICE_WEIGHT; end++) {
        const weight = weigh(list[end], SLICE_WEIGHT);
        if (weight >= SLICE_WEIGHT) await this.#visit(item, list[end]);
        total += weight;
      }
      if (this.exhaustedBy) return;
      const { values, issues } = await this.#parseSlice(item, list.slice(start, end));
      parsed.values.push(...values);
      parsed.issues.push(...issues.map((issue) => moved(issue, start)));
      if (performance.now() - this.#stepStarted < STEP_MS) continue;
      await letOthersRun();
      this.#stepStarted = performance.now();
    }
    results.set(list, parsed);
  }

  async #parseSlice(item: object, slice: unknown[]): Promise<ParsedItems> {
    const parse = parsers.get(item) as ParseItems;
    const { result, exhaustedBy } = withPatternBudget(slice, () => this.use(() => parse(slice, this.#isAsync)));
    this.exhaustedBy ??= exhaustedBy;
    if (this.#isAsync) return result;
    return result.catch(() => {
      this.#isAsync = true;
      return this.#parseSlice(item, slice);
    });
  }
}
