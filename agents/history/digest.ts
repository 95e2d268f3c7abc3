import { clip, sliceWhole } from "../../core/util/text.ts";

const END_LENGTH = 2000;
const SHAPE_LENGTH = 160;
const SHAPES_SHOWN = 10;

/** Lines that differ only in numbers, times and ids have one shape. An HTTP status is kept. */
const shapeOf = (line: string): string =>
  clip(line.trim(), 2 * SHAPE_LENGTH)
    .replace(/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\b(?=[a-f]*\d)[\da-f]{7,}\b/gi, "#")
    .replace(/((?:status|code|HTTP\S*)["=: ]{1,3}[1-5]\d\d\b)|\d+(?:[.:-]\d+)*/g, (_number, status) => status ?? "#");

/** What a text too large to read holds. Every figure comes from all of it. */
export function digest(text: string): string {
  const lines = text.split("\n");
  const counts = new Map<string, number>();
  for (const line of lines) {
    const shape = clip(shapeOf(line), SHAPE_LENGTH);
    if (shape) counts.set(shape, (counts.get(shape) ?? 0) + 1);
  }
  const commonest = [...counts].sort(([, a], [, b]) => b - a).slice(0, SHAPES_SHOWN);
  return [
    `Size: ${Buffer.byteLength(text)} bytes in ${lines.length} lines.`,
    `Most frequent of ${counts.size} line shapes (# stands for a number or an id):`,
    ...commonest.map(([shape, count]) => `${count} × ${shape}`),
    `Start:\n${sliceWhole(text, 0, END_LENGTH)}`,
    `End:\n${sliceWhole(text, text.length - END_LENGTH)}`,
  ].join("\n");
}
