import type { Passage, Write } from "./passages.ts";

export interface Budget {
  limit: number;
  size(text: string): number;
}

export interface Page {
  text: string;
  mentions: string[];
}

const LINE = /\n/g;
const SENTENCE = /[.!?;] |[。！？；]/g;
const WORD = /[ \t\n]|[\p{Script=Han}，、。](?=\p{Script=Han})/gu;
const graphemes = new Intl.Segmenter("en", { granularity: "grapheme" });

interface Layout {
  /** What a card takes of the first page, which may then be empty. */
  reserved?: number;
  laterLimit?: number;
  /** Cuts a passage to fill a page that is over half full, where it would otherwise start the next. */
  fillsUp?: boolean;
}

const CUT_MARK = "…";

/** For a rewrite, which has one message and no more: all that fits, and a mark if that is not all. */
export function onePage(passages: Passage[], budget: Budget, reserved?: number): Page[] {
  const pages = paginate(passages, budget, { reserved });
  if (pages.length <= 1) return pages;
  const limit = budget.limit - budget.size(`\n\n${CUT_MARK}`);
  const [{ text = "", mentions = [] } = {}] = paginate(passages, { ...budget, limit }, { reserved, fillsUp: true });
  // A card may leave no room even for the mark.
  return [{ text: (reserved ?? 0) > limit ? text : `${text}\n\n${CUT_MARK}`.trimStart(), mentions }];
}

/** Deals passages into pages within their limits. */
export function paginate(passages: Passage[], first: Budget, layout: Layout = {}): Page[] {
  const { reserved, laterLimit = first.limit, fillsUp } = layout;
  const { size } = first;
  let { limit } = first;
  let page: Page = { text: "", mentions: [] };
  let used = reserved ?? 0;
  const pages = [page];
  for (const passage of passages) {
    for (let from = 0; from < passage.text.length; ) {
      const joint = page.text ? (passage.joint ?? "\n\n") : "";
      const cutter = new Cutter(passage, from, limit - used - size(joint), { limit, size });
      const mayCut = fillsUp || used < limit / 2;
      const cut = cutter.whole() ?? (used === 0 ? cutter.anywhere() : mayCut ? cutter.atBorder() : undefined);
      if (cut) {
        from = cut.to;
        if (!cut.text.trim()) continue;
        page.text += joint + cut.text;
        used += size(joint + cut.text);
        if (passage.mention) page.mentions.push(passage.mention);
      }
      if (from < passage.text.length) {
        page = { text: "", mentions: [] };
        pages.push(page);
        used = 0;
        limit = laterLimit;
      }
    }
  }
  return pages.filter(({ text }, index) => text || (index === 0 && reserved !== undefined));
}

interface Cut {
  to: number;
  text: string;
}

/** Finds how much of a passage, from an offset on, goes into the room left on a page. */
class Cutter {
  readonly #passage: Passage;
  readonly #from: number;
  readonly #room: number;
  readonly #budget: Budget;

  constructor(passage: Passage, from: number, room: number, budget: Budget) {
    this.#passage = passage;
    this.#from = from;
    this.#room = room;
    this.#budget = budget;
  }

  whole(): Cut | undefined {
    const { text, write } = this.#passage;
    // Every character takes at least half a unit, so a far longer rest need not be written to know.
    return text.length - this.#from > 2 * this.#budget.limit ? undefined : this.#try(write, text.length);
  }

  /** At the best border that fills at least half the room, else at any between words. */
  atBorder(write = this.#passage.write, links = this.#passage.links ?? []): Cut | undefined {
    const reach = this.#reach(write);
    const near = links.filter((link) => link.to > this.#from && link.from < reach);
    const inLink = (to: number) => near.some((link) => link.from < to && to < link.to);
    const window = this.#passage.text.slice(this.#from, reach + 2);
    const after = (border: RegExp) =>
      Array.from(window.matchAll(border), (match) => this.#from + match.index + match[0].length);
    const late = (offsets: number[]) => offsets.filter((to) => to - this.#from >= (reach - this.#from) / 2);
    const words = [...after(WORD), ...(reach === this.#passage.text.length ? [reach] : [])];
    const linkEdges = near.flatMap((link) => [link.from, link.to]);
    const inEndlessWord = this.#isEndlessWord(words.at(-1) ?? this.#from) ? [reach, reach - 1] : [];
    const segments = graphemes.segment(window);
    const isBorder = (to: number) => (segments.containing(to - this.#from)?.index ?? window.length) === to - this.#from;
    for (const offsets of [late(after(LINE)), late(after(SENTENCE)), late(words), inEndlessWord, words, linkEdges]) {
      for (const to of offsets.toSorted((a, b) => b - a)) {
        const cut = to > this.#from && !inLink(to) && isBorder(to) && this.#try(write, to);
        if (cut) return cut;
      }
    }
    return undefined;
  }

  /** On an empty page something must go: formatting gives way first, then a link, a word, and last a character. */
  anywhere(): Cut {
    const { text, write, writeBare } = this.#passage;
    const next = this.#from + ((text.codePointAt(this.#from) ?? 0) > 0xffff ? 2 : 1);
    return (
      this.atBorder() ??
      this.atBorder(writeBare) ??
      this.atBorder(write, []) ??
      this.atBorder(writeBare, []) ??
      this.#between(write, (window) => Array.from(graphemes.segment(window), ({ segment }) => segment)) ??
      this.#between(writeBare, (window) => Array.from(graphemes.segment(window), ({ segment }) => segment)) ??
      this.#between(writeBare, Array.from) ?? { to: next, text: writeBare(this.#from, next) }
    );
  }

  #between(write: Write, units: (window: string) => string[]): Cut | undefined {
    const reach = this.#reach(write);
    const window = this.#passage.text.slice(this.#from, reach + 2);
    let to = this.#from + window.length;
    for (const unit of units(window).reverse()) {
      const cut = to <= reach && this.#try(write, to);
      if (cut) return cut;
      to -= unit.length;
    }
    return undefined;
  }

  /** A word that no page can hold may as well start on this one. */
  #isEndlessWord(start: number): boolean {
    const { limit, size } = this.#budget;
    const [word = ""] = this.#passage.text.slice(start, start + limit + 1).split(WORD, 1);
    return size(word) > limit && !word.includes("://");
  }

  /** About the furthest offset that fits. Markup does not grow strictly with its text, so each cut is tried again. */
  #reach(write: Write): number {
    let fitting = this.#from;
    let tooFar = Math.min(this.#passage.text.length, this.#from + 2 * this.#budget.limit) + 1;
    while (tooFar - fitting > 1) {
      const middle = (fitting + tooFar) >>> 1;
      if (this.#try(write, middle)) fitting = middle;
      else tooFar = middle;
    }
    return fitting;
  }

  #try(write: Write, to: number): Cut | undefined {
    const text = write(this.#from, to);
    return this.#budget.size(text) <= this.#room ? { to, text } : undefined;
  }
}
