/** A queue whose groups take turns. Within a group, the first in is the first out. */
export class FairQueue<T> {
  /** The group whose turn is next comes first. None is empty. */
  readonly #groups = new Map<object | undefined, Set<T>>();

  add(group: object | undefined, item: T): void {
    this.#groups.set(group, (this.#groups.get(group) ?? new Set<T>()).add(item));
  }

  delete(group: object | undefined, item: T): void {
    const items = this.#groups.get(group);
    if (items?.delete(item) && items.size === 0) this.#groups.delete(group);
  }

  take(): T | undefined {
    const [next] = this.#groups;
    if (next === undefined) return undefined;
    const [group, items] = next;
    const [item] = items;
    items.delete(item as T);
    this.#groups.delete(group);
    if (items.size > 0) this.#groups.set(group, items);
    return item;
  }
}
