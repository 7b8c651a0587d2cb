/**
 * The strongly connected components reachable from `roots`, each after those that it leads to.
 * This is Tarjan's algorithm on a stack of its own, since a chain of `$ref`s can be very long.
 */
export function components<T>(roots: readonly T[], edgesOf: (node: T) => readonly T[]): T[][] {
  const result: T[][] = [];
  const open: T[] = [];
  // A node's position in `open`, or Infinity once its component is closed.
  const positions = new Map<T, number>();
  const path = [{ edges: roots.values(), position: -1, lowest: -1 }];
  for (let step = path.at(-1); step !== undefined; step = path.at(-1)) {
    const next = step.edges.next();
    if (next.done) {
      path.pop();
      const parent = path.at(-1);
      if (parent === undefined) break;
      parent.lowest = Math.min(parent.lowest, step.lowest);
      if (step.lowest < step.position) continue;
      const component = open.splice(step.position);
      for (const member of component) positions.set(member, Infinity);
      result.push(component);
    } else if (positions.has(next.value)) step.lowest = Math.min(step.lowest, positions.get(next.value) as number);
    else {
      const position = open.push(next.value) - 1;
      positions.set(next.value, position);
      path.push({ edges: edgesOf(next.value).values(), position, lowest: position });
    }
  }
  return result;
}
