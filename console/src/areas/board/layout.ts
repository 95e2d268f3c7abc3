import type { Task } from "../../api/schema.ts";

interface Edge {
  from: Task;
  to: Task;
  /** `to` is a part of `from`. Otherwise it waits for it. */
  isPart: boolean;
}

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** Pixels between cards, as the graph's classes set them. */
const [COLUMN_GAP, ROW_GAP] = [48, 12];
const [LANE, LANES] = [8, 4];

export const edgesOf = (tasks: Task[]): Edge[] =>
  tasks.flatMap((to) => {
    const isPart = to.dependsOn.length === 0;
    const sources = tasks.filter(({ id }) => (isPart ? id === to.parentId : to.dependsOn.includes(id)));
    return sources.map((from) => ({ from, to, isPart }));
  });

/** Each task comes one stage after the last that leads to it. The server refuses plans with a cycle. */
export function stagesOf(tasks: Task[], edges: Edge[]): Task[][] {
  if (tasks.length === 0) return [];
  const later = tasks.filter((task) => edges.some(({ from, to }) => to === task && tasks.includes(from)));
  return [tasks.filter((task) => !later.includes(task)), ...stagesOf(later, edges)];
}

const middle = ({ top, bottom }: Box) => (top + bottom) / 2;

/** An SVG path that passes behind no card. Lines to one task share a `lane`. */
export function pathBetween(from: Box, to: Box, lane: number): string {
  const [start, end] = [middle(from), middle(to)];
  if (to.left < from.right) {
    // The cards are stacked, as on a phone, so the line runs down the margin.
    const x = from.left - LANE * (2 + (lane % LANES));
    return `M${from.left} ${start + LANE}H${x + 4}q-4 0 -4 4V${end - LANE - 4}q0 4 4 4H${to.left}`;
  }
  const [out, into] = [from.right + COLUMN_GAP / 2, to.left - COLUMN_GAP / 2];
  if (into - out < COLUMN_GAP) return `M${from.right} ${start}C${out} ${start} ${into} ${end} ${to.left} ${end}`;
  const between = start < end ? from.bottom + ROW_GAP / 2 : from.top - ROW_GAP / 2;
  return [
    `M${from.right} ${start}C${out} ${start} ${out} ${between} ${from.right + COLUMN_GAP} ${between}`,
    `H${to.left - COLUMN_GAP}C${into} ${between} ${into} ${end} ${to.left} ${end}`,
  ].join("");
}
