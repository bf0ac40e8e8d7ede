/** Nodes that all lead to each other. */
export interface Component<Node> {
  readonly nodes: Node[];
  readonly cyclic: boolean;
}

interface Visit<Node> {
  readonly node: Node;
  readonly index: number;
  readonly edges: Iterator<Node>;
  lowest: number;
  open: boolean;
  loops: boolean;
}

/**
 * Gives a function that finds the strongly connected components which a node leads to and no earlier call found,
 * each after all that it leads to. This is Tarjan's algorithm, without recursion because chains can be long.
 */
export function componentFinder<Node>(edgesOf: (node: Node) => Iterable<Node>): (root: Node) => Component<Node>[] {
  const visits = new Map<Node, Visit<Node>>();
  return (root) => {
    const components: Component<Node>[] = [];
    const path: Visit<Node>[] = [];
    const unplaced: Visit<Node>[] = [];
    const enter = (node: Node): void => {
      const index = visits.size;
      const visit = { node, index, lowest: index, edges: edgesOf(node)[Symbol.iterator](), open: true, loops: false };
      visits.set(node, visit);
      path.push(visit);
      unplaced.push(visit);
    };
    if (!visits.has(root)) enter(root);
    while (path.length > 0) {
      const visit = path[path.length - 1];
      const edge = visit.edges.next();
      if (!edge.done) {
        const next = visits.get(edge.value);
        if (next === undefined) enter(edge.value);
        else if (next.open) visit.lowest = Math.min(visit.lowest, next.index);
        if (next === visit) visit.loops = true;
        continue;
      }
      path.pop();
      const caller = path.at(-1);
      if (caller !== undefined) caller.lowest = Math.min(caller.lowest, visit.lowest);
      if (visit.lowest < visit.index) continue;
      const members = unplaced.splice(unplaced.lastIndexOf(visit));
      for (const member of members) member.open = false;
      components.push({ nodes: members.map(({ node }) => node), cyclic: visit.loops || members.length > 1 });
    }
    return components;
  };
}

/**
 * Gives a function that finds, for a node, the finding of some node that it leads to, itself included.
 * All calls together visit each node once.
 */
export function reachFinder<Node extends object, Finding>(
  edgesOf: (node: Node) => readonly Node[],
  findingOf: (node: Node) => Finding | undefined,
  known = new WeakMap<Node, Finding | undefined>(),
): (root: Node) => Finding | undefined {
  return (root) => {
    const componentsFrom = componentFinder((node: Node) => edgesOf(node).filter((next) => !known.has(next)));
    for (const { nodes } of known.has(root) ? [] : componentsFrom(root)) {
      let finding: Finding | undefined;
      for (const node of nodes) {
        finding ??= findingOf(node);
        for (const next of edgesOf(node)) finding ??= known.get(next);
      }
      for (const node of nodes) known.set(node, finding);
    }
    return known.get(root);
  };
}
