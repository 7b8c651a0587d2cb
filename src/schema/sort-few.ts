/** A stable sort in place. The built-in one takes longer to set up than this does to sort a few items. */
export function sortFew<T>(items: T[], compare: (a: T, b: T) => number): T[] {
  if (items.length > 16) return items.sort(compare);
  for (let next = 1; next < items.length; next++) {
    const item = items[next] as T;
    let at = next;
    for (; at > 0 && compare(items[at - 1] as T, item) > 0; at--) items[at] = items[at - 1] as T;
    items[at] = item;
  }
  return items;
}
