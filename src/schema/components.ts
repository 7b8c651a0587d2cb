/**
 * The strongly connected components reachable from `roots`, each after those that it leads to.
 * This is Tarjan's algorithm on a stack of its own, since a chain of `$ref`s can be very long.
 */
export function components<T>(roots: readonly T[], edgesOf: (node: T) => readonly T[]): T[][] {
  const result: T[][] = [];
  const open: T[] = [];
  // A node's place in `open`, or Infinity once its component is closed.
  const places = new Map<T, number>();
  const path = [{ edges: roots.values(), place: -1, lowest: -1 }];
  for (let step = path.at(-1); step !== undefined; step = path.at(-1)) {
    const next = step.edges.next();
    if (next.done) {
      path.pop();
      const parent = path.at(-1);
      if (parent === undefined) break;
      parent.lowest = Math.min(parent.lowest, step.lowest);
      if (step.lowest < step.place) continue;
      const component = open.splice(step.place);
      for (const member of component) places.set(member, Infinity);
      result.push(component);
    } else if (places.has(next.value)) step.lowest = Math.min(step.lowest, places.get(next.value) as number);
    else {
      const place = open.push(next.value) - 1;
      places.set(next.value, place);
      path.push({ edges: edgesOf(next.value).values(), place, lowest: place });
    }
  }
  return result;
}
