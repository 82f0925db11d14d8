/** The graph that `dependsOn` draws, laid out with what is needed on the left. It is pure. */
import { Graph, layout } from '@dagrejs/dagre';

export const NODE = { width: 248, height: 58 };

/** `from` is needed by `to`. Both are keys of charts. */
export type Edge = [from: string, to: string];

export interface Drawing {
  width: number;
  height: number;
  nodes: { key: string; left: number; top: number }[];
  edges: { from: string; to: string; path: string }[];
}

/** The edges of each set of charts that have nothing to do with the others. */
export function groupsOf(edges: Edge[]): Edge[][] {
  const touching = new Map<string, Edge[]>();
  for (const edge of edges) for (const key of edge) touching.set(key, [...(touching.get(key) ?? []), edge]);
  const unseen = new Set(edges);
  return edges.flatMap((first) => {
    if (!unseen.has(first)) return [];
    // A Set visits the entries that are added while it is iterated.
    const keys = new Set(first);
    const group: Edge[] = [];
    for (const key of keys) {
      for (const edge of (touching.get(key) ?? []).filter((each) => unseen.delete(each))) {
        group.push(edge);
        keys.add(edge[0]).add(edge[1]);
      }
    }
    return [group];
  });
}

export function draw(edges: Edge[]): Drawing {
  const graph = new Graph();
  graph.setGraph({ rankdir: 'LR', nodesep: 16, ranksep: 64, marginx: 4, marginy: 4 });
  for (const key of new Set(edges.flat())) graph.setNode(key, { ...NODE });
  for (const [from, to] of edges) graph.setEdge(from, to, {});
  layout(graph);

  const centreOf = (key: string): Point => graph.node(key) as Point;
  const { width = 0, height = 0 } = graph.graph() as { width?: number; height?: number };
  return {
    width,
    height,
    nodes: graph
      .nodes()
      .map((key) => ({ key, left: centreOf(key).x - NODE.width / 2, top: centreOf(key).y - NODE.height / 2 })),
    edges: edges.map(([from, to]) => {
      const between = (graph.edge(from, to) as { points: Point[] }).points.slice(1, -1);
      const [start, end] = [centreOf(from), centreOf(to)];
      const points = [
        { ...start, x: start.x + NODE.width / 2 },
        ...(between.length > 1 ? between : []),
        { ...end, x: end.x - NODE.width / 2 },
      ];
      return { from, to, path: curveThrough(points) };
    }),
  };
}

interface Point {
  x: number;
  y: number;
}

function curveThrough(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const before = points[index - 1];
    return before ? `C${(before.x + x) / 2},${before.y} ${(before.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
  });
  return steps.join('');
}
