import { graphlib, layout } from "@dagrejs/dagre";
import type { Network } from "./network.js";
import { cardSize, cardSvg, labelSvg, labelWidth, lineSvg, pictureSvg, type Point } from "./svg.js";

const rounded = ({ x, y }: Point): Point => ({ x: Math.round(x), y: Math.round(y) });

/** A smooth path from the first point to the last, pulled by those between. */
function curve(points: readonly Point[]): string {
  const bends = points.slice(1, -1).map((point, index, all) => {
    const next = points[index + 2];
    const end = index === all.length - 1 ? next : { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 };
    return `Q${point.x} ${point.y} ${end.x} ${end.y}`;
  });
  return `M${points[0].x} ${points[0].y}${bends.join("") || `L${points[1].x} ${points[1].y}`}`;
}

/** A network as a picture, flowing downward. */
export function networkSvg(title: string, { cards, links }: Network): string {
  const graph = new graphlib.Graph().setGraph({ rankdir: "TB", nodesep: 28, ranksep: 40, edgesep: 24 });
  cards.forEach((card, index) => graph.setNode(String(index), { ...cardSize(card) }));
  for (const { from, to, label } of links)
    graph.setEdge(String(from), String(to), { width: labelWidth(label), height: 14, labelpos: "r", labeloffset: 12 });
  if (cards.length > 0) layout(graph);

  const lines = links.flatMap(({ from, to, label }) => {
    const edge = graph.edge(String(from), String(to)) as Point & { points: Point[] };
    const points = edge.points.map(rounded);
    const line = lineSvg(curve(points), label === "dead letters" ? "fault dashed" : "plain", points.slice(-2));
    return label === "" ? [line] : [line, labelSvg(label, Math.round(edge.x), Math.round(edge.y) + 4, "middle")];
  });
  const boxes = cards.map((card, index) => {
    const { x, y, width, height } = graph.node(String(index)) as Point & { width: number; height: number };
    return cardSvg(card, Math.round(x - width / 2), Math.round(y - height / 2));
  });
  const { width = 0, height = 0 } = graph.graph() as { width?: number; height?: number };
  return pictureSvg(title, { width, height }, [...lines, ...boxes]);
}
