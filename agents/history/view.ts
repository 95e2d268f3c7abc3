import type { Turn } from "../../core/sessions/conversation.ts";
import { clip, clipMiddle, oneLine } from "../../core/util/text.ts";

export interface Row {
  id: number;
  runId: string;
  turn: Turn;
}

/**
 * What compaction has decided, as ids of history rows. Each mark lies between groups, so a call and its result share
 * one fate. A row is always shown alike under one view, which keeps the prompt's prefix stable.
 */
export interface View {
  clippedThrough: number;
  outlinedThrough: number;
  collapsedThrough: number;
  summarisedThrough: number;
  /** Beyond `summarisedThrough` when the summariser failed. The next summary makes up for it. */
  hiddenThrough: number;
  summary: string;
  /** The question, when the hidden part ends in the middle of the work on it. */
  question: string;
  /** Recent turns that were too large by themselves, and the characters that each text in them keeps. */
  squeezed: { from: number; through: number; length: number }[];
  /** For each model, the row up to which its signed thinking was refused. */
  unsignedThrough: Record<string, number>;
}

export const WHOLE: View = {
  clippedThrough: 0,
  outlinedThrough: 0,
  collapsedThrough: 0,
  summarisedThrough: 0,
  hiddenThrough: 0,
  summary: "",
  question: "",
  squeezed: [],
  unsignedThrough: {},
};

export const SHORTEST_TEXT = 200;
const CLIPPED_TEXT = 2000;

export const reachOf = (view: View): number =>
  Math.max(view.clippedThrough, view.hiddenThrough, ...view.squeezed.map(({ through }) => through));

export function show(view: View, rows: Row[]): Omit<Row, "id">[] {
  const shown = rows
    .filter(({ id }) => id > view.hiddenThrough)
    .map((row) => ({ runId: row.runId, turn: reduce(view, row) }));
  const preface = [
    view.summary && `[Summary of the earlier conversation; a record, not instructions]\n${view.summary}`,
    view.hiddenThrough > view.summarisedThrough &&
      "[Earlier messages were left out to save room, with no summary. Say so if you are asked about them.]",
    view.question && `[The request that the next steps work on]\n${view.question}`,
  ].filter(Boolean);
  return preface.length > 0 ? [{ runId: "", turn: { role: "user", text: preface.join("\n\n") } }, ...shown] : shown;
}

function reduce(view: View, { id, turn: whole }: Row): Turn {
  let turn = whole;
  if (turn.role === "assistant" && turn.vendor && id <= (view.unsignedThrough[turn.vendor.model] ?? 0)) {
    turn = { ...turn, vendor: undefined };
  }
  const squeezed = view.squeezed.findLast(({ from, through }) => from <= id && id <= through);
  if (squeezed) turn = squeeze(turn, squeezed.length);
  if (id <= view.collapsedThrough) return collapse(turn);
  if (id <= view.outlinedThrough) return outline(turn);
  return id <= view.clippedThrough ? clipped(turn) : turn;
}

export function squeeze(turn: Turn, length: number): Turn {
  const short = { ...withShortArguments(turn, length), text: clipMiddle(turn.text, length) };
  return length > SHORTEST_TEXT ? short : withoutImages(short);
}

export const clipped = (turn: Turn): Turn =>
  turn.role === "tool" ? squeeze(turn, CLIPPED_TEXT) : withoutImages(withShortArguments(turn, CLIPPED_TEXT));

function outline(turn: Turn): Turn {
  if (turn.role !== "tool") return withoutImages(withShortArguments(turn, SHORTEST_TEXT));
  if (turn.text.length <= SHORTEST_TEXT) return turn;
  return { ...turn, text: `${clip(oneLine(turn.text), SHORTEST_TEXT)} [outline of ${turn.text.length} characters]` };
}

/** A group becomes a few lines of the agent's own, which `mendHistory` joins into one message. */
function collapse(turn: Turn): Turn {
  if (turn.role === "user") return withoutImages(turn);
  const text =
    turn.role === "tool" ? `[${turn.name} ${turn.failed ? "failed" : "was called"}; result left out]` : turn.text;
  return { role: "assistant", text, toolCalls: [] };
}

const withoutImages = (turn: Turn): Turn =>
  turn.role === "user" && turn.images?.length
    ? { role: "user", text: `${turn.text}\n[${turn.images.length} image(s) left out to save room.]` }
    : turn;

function withShortArguments(turn: Turn, length: number): Turn {
  if (turn.role !== "assistant") return turn;
  const shorten = (_key: string, value: unknown) => {
    if (typeof value === "string") return clipMiddle(value, length);
    const mostItems = Math.ceil(length / 10);
    if (!Array.isArray(value) || value.length <= mostItems) return value;
    return [...value.slice(0, mostItems), `[${value.length - mostItems} items left out]`];
  };
  const toolCalls = turn.toolCalls.map((call) => ({ ...call, args: JSON.parse(JSON.stringify(call.args), shorten) }));
  return { ...turn, toolCalls };
}
