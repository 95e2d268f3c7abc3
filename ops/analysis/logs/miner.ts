import { stripVTControlCharacters } from "node:util";
import { groupBy } from "../../../core/util/collections.ts";
import { clip } from "../../../core/util/text.ts";
import type { Level } from "../log-lines/level.ts";
import { statedLevel } from "../log-lines/line.ts";
import { mergeCrowd } from "./crowding.ts";
import { groupByStatement } from "./statements.ts";
import { templateOf, wordsOf } from "./words.ts";

export interface LogPattern {
  /** 1 is the most frequent. Holds until the next line is added. */
  id: number;
  template: string;
  count: number;
  /** How many of `count` came after `mark()`; all of them if it was never called. */
  sinceMark: number;
  example: string;
  level?: Level;
}

/** Lines with the same words. `add` hands one out so that the line's pattern can be asked for at the end. */
export interface Shape {
  words: string[];
  count: number;
  beforeMark: number;
  example: string;
  joinedTo?: Shape;
  id?: number;
}

/** Stands for the rarest lines of a log with more kinds of line than are kept. */
export const OTHER_LINES = "(other lines, each of a rare kind)";

const MOST_SHAPES = 8000;
const CROWD = MOST_SHAPES / 4;
const LONGEST_LINE = 4000;

/** Groups a stream of log lines by the message that printed them, in bounded memory. */
export class LogMiner {
  readonly #shapes = new Map<string, Shape>();
  readonly #other: Shape = { words: [], count: 0, beforeMark: 0, example: "" };

  add(line: string): Shape {
    // A slice keeps the whole text that it was cut from alive; joining and cutting again makes a copy.
    let example = ` ${clip(line, LONGEST_LINE)}`.slice(1);
    if (example.includes("\u001b")) example = stripVTControlCharacters(example);
    const words = wordsOf(example);
    const key = words.join(" ");
    let shape = this.#shapes.get(key);
    if (!shape) {
      shape = { words, count: 0, beforeMark: 0, example };
      this.#shapes.set(key, shape);
    }
    shape.count++;
    if (this.#shapes.size > MOST_SHAPES) this.#makeRoom();
    return shape;
  }

  /** Divides the lines so far from those to come, as an alert does. */
  mark(): void {
    for (const shape of [...this.#shapes.values(), this.#other]) shape.beforeMark = shape.count;
  }

  /** The most frequent first, and blank lines last. */
  patterns(): LogPattern[] {
    if (this.#shapes.size > CROWD) this.#keep(mergeCrowd([...this.#shapes.values()], join));
    this.#keep(groupByStatement([...this.#shapes.values()]).map(({ members, words }) => join(members, words)));
    return [...this.#shapes.values(), this.#other]
      .filter((shape) => shape.count > 0)
      .sort((a, b) => Number(!a.example.trim()) - Number(!b.example.trim()) || b.count - a.count)
      .map((shape, at) => {
        shape.id = at + 1;
        const { id, count, example } = shape;
        const sinceMark = count - shape.beforeMark;
        if (shape === this.#other) return { id, template: OTHER_LINES, count, sinceMark, example };
        return {
          id,
          template: templateOf(example, shape.words),
          count,
          sinceMark,
          example,
          level: statedLevel(example),
        };
      });
  }

  /** The id that the last call of `patterns()` gave to the line for which `add` returned this shape. */
  idOf(shape: Shape): number {
    let root = shape;
    while (root.joinedTo) root = root.joinedTo;
    if (root.id === undefined) throw new Error("Call patterns() before asking for a line's pattern.");
    return root.id;
  }

  #makeRoom(): void {
    const shapes = mergeCrowd([...this.#shapes.values()], join).sort((a, b) => b.count - a.count);
    const rarest = shapes.splice(CROWD);
    this.#other.example ||= rarest[0]?.example ?? "";
    join([this.#other, ...rarest], []);
    this.#keep(shapes);
  }

  #keep(shapes: Shape[]): void {
    this.#shapes.clear();
    for (const shape of joinEqual(shapes)) this.#shapes.set(shape.words.join(" "), shape);
  }
}

const NO_WORDS: string[] = [];

function join(members: Shape[], words: string[]): Shape {
  return members.reduce((kept, shape) => {
    kept.words = words;
    kept.count += shape.count;
    kept.beforeMark += shape.beforeMark;
    // A caller may hold one shape for each line, so a joined one lets go of its text.
    shape.joinedTo = kept;
    shape.words = NO_WORDS;
    shape.example = "";
    return kept;
  });
}

const joinEqual = (shapes: Shape[]): Shape[] =>
  groupBy(shapes, (shape) => shape.words.join(" ")).map((equal) => join(equal, equal[0].words));
