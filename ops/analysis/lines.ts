import { setImmediate } from "node:timers/promises";

export type Lines = Iterable<string> | AsyncIterable<string>;

const LINES_PER_TURN = 2000;

/** Visits each line, and lets the rest of the process run every few milliseconds. */
export async function eachLine<Line = string>(
  lines: Iterable<Line> | AsyncIterable<Line>,
  visit: (line: Line) => void,
): Promise<void> {
  let seen = 0;
  for await (const line of lines) {
    visit(line);
    if (++seen % LINES_PER_TURN === 0) await setImmediate();
  }
}
