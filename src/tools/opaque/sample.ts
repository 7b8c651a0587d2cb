import { isPlainObject, type JsonPath } from '../../core/json/value.js';

/** How many members a sample has, about. */
const SIZE = 1000;
/** A list this short may be a tuple, and an object this small may need all of its fields. */
const NEVER_CUT = { items: 8, fields: 100 };

/** A value with only some of the members of its long lists and wide objects, evenly spread. */
export class Sample {
  readonly value: unknown;
  /** How many it has, at all depths. */
  members = 0;
  /** For each copy that lacks something: the keys that its members had, and how many members the original has. */
  readonly #cut = new Map<unknown, { steps: JsonPath; count: number }>();

  /** What is at the path `kept` is in it. */
  constructor(whole: unknown, kept: JsonPath) {
    this.value = this.#take(whole, SIZE, kept);
  }

  /**
   * Where a path in the sample leads in the whole value, and how many places there it stands for.
   * That is none if something is missing at the path, which may be the reason for a fault there.
   */
  trace(sampled: JsonPath): { path: JsonPath; places: number } {
    let [part, places] = [this.value, 1];
    const path = sampled.map((step) => {
      const [holder, cut] = [part, this.#cut.get(part)];
      part = Object(holder)[step];
      if (cut === undefined) return step;
      places *= part === undefined ? 0 : cut.count / cut.steps.length;
      return Array.isArray(holder) ? (cut.steps[step as number] ?? step) : step;
    });
    return { path, places: this.#cut.has(part) ? 0 : places };
  }

  #take(value: unknown, size: number, [keptStep, ...keptRest]: JsonPath): unknown {
    const isList = Array.isArray(value);
    if (!isList && !isPlainObject(value)) return value;
    const keys = isList ? undefined : Object.keys(value);
    const count = keys?.length ?? (value as unknown[]).length;
    const taken = Math.min(count, Math.max(size, isList ? NEVER_CUT.items : NEVER_CUT.fields));
    const spread = Array.from({ length: taken }, (_, at) => Math.floor((at * count) / taken));
    const steps: (string | number)[] = keys ? spread.map((at) => keys[at] as string) : spread;
    if (keptStep !== undefined && keptStep in value && !steps.includes(keptStep)) steps.push(keptStep);
    this.members += steps.length;
    // An object's fields do not share the size, since few of them are long.
    const sizeOfEach = taken < count || isList ? Math.floor(size / steps.length) : size;
    const members = steps.map((step) => this.#take(Object(value)[step], sizeOfEach, step === keptStep ? keptRest : []));
    if (taken === count && steps.every((step, at) => members[at] === Object(value)[step])) return value;
    const copy = isList ? members : Object.fromEntries(steps.map((step, at) => [step, members[at]]));
    this.#cut.set(copy, { steps, count });
    return copy;
  }
}
