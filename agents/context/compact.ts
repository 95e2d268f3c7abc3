import type { Turn } from "../../core/sessions/conversation.ts";
import { loadRows, loadView } from "../history/history.ts";
import { type Row, SHORTEST_TEXT, show, squeeze, type View } from "../history/view.ts";
import { estimateTokens } from "../models/tokens.ts";
import { clipToTokens, type Summariser, summarise } from "./summarise.ts";

const MOST_ROWS = 2000;
const MOST_TAIL_TURNS = 40;
const LONGEST_SUMMARY_TOKENS = 2000;

export interface Compaction {
  view: View;
  turns: Turn[];
  /** The last that was needed. */
  stage: "shorten" | "clip" | "outline" | "collapse" | "summary" | "tail";
  tokensBefore: number;
  tokensAfter: number;
}

export interface Goal {
  tokens: number;
  /** Old turns go even if they would fit. */
  mustSummarise: boolean;
}

const turnsOf = (rows: { turn: Turn }[]) => rows.map(({ turn }) => turn);

/** Works out a view of the stored history that meets the goal, by the cheapest stage that does. It stores nothing. */
export async function compactHistory(summariser: Summariser, goal: Goal): Promise<Compaction> {
  const { runtime, caller } = summariser;
  let view = await loadView(runtime.db, caller.session);
  const rows = await loadRows(runtime.db, caller.session, view.summarisedThrough, MOST_ROWS);
  const tokensBefore = estimateTokens(turnsOf(show(view, rows)));
  const reached = (stage: Compaction["stage"]): Compaction => {
    const turns = turnsOf(show(view, rows));
    return { view, turns, stage, tokensBefore, tokensAfter: estimateTokens(turns) };
  };

  const tail = tailOf(
    rows.filter(({ id }) => id > view.hiddenThrough),
    goal.tokens / 2,
  );
  const old = rows.slice(0, rows.length - tail.length);
  view = withTailSqueezed(view, tail, goal.tokens);
  const through = old.at(-1)?.id;
  if (through === undefined) return reached("shorten");

  // A tail that takes up the whole goal is no reason to give up a short history.
  const tailTokens = estimateTokens(turnsOf(show(view, tail)).slice(-tail.length));
  const enough = Math.max(goal.tokens, tailTokens + goal.tokens / 3);
  const stages = [
    ["shorten", {}],
    ["clip", { clippedThrough: Math.max(through, view.clippedThrough) }],
    ["outline", { outlinedThrough: Math.max(through, view.outlinedThrough) }],
    ["collapse", { collapsedThrough: Math.max(through, view.collapsedThrough) }],
  ] as const;
  for (const [stage, marks] of goal.mustSummarise ? [] : stages) {
    view = { ...view, ...marks };
    const compaction = reached(stage);
    if (compaction.tokensAfter <= enough) return compaction;
  }

  const share = Math.min(goal.tokens / 4, LONGEST_SUMMARY_TOKENS);
  const incomplete = rows.length === MOST_ROWS;
  const summary = await summarise(summariser, { earlier: view.summary, turns: turnsOf(old), incomplete }, share);
  const question = old.find(({ runId, turn }) => runId === tail[0]?.runId && turn.role === "user")?.turn.text;
  const sameRun = old[0]?.runId === tail[0]?.runId;
  view = {
    ...view,
    hiddenThrough: through,
    summarisedThrough: summary ? through : view.summarisedThrough,
    summary: clipToTokens(summary ?? view.summary, share),
    question: clipToTokens((sameRun && view.question) || question || "", share),
    squeezed: view.squeezed.filter((range) => range.through > through),
  };
  return reached(summary ? "summary" : "tail");
}

/** The newest whole groups that fit, and the last group in any case. */
function tailOf(rows: Row[], tokens: number): Row[] {
  let start = rows.length;
  let used = 0;
  for (const [at, { turn }] of [...rows.entries()].reverse()) {
    used += estimateTokens([turn]);
    if (start < rows.length && (used > tokens || rows.length - at > MOST_TAIL_TURNS)) break;
    if (turn.role !== "tool") start = at;
  }
  return rows.slice(start);
}

function withTailSqueezed(view: View, tail: Row[], tokens: number): View {
  const turns = turnsOf(tail);
  const [first, last] = [tail[0], tail.at(-1)];
  if (!first || !last || estimateTokens(turns) <= tokens) return view;
  let length = Math.ceil(tokens * 4);
  do length = Math.max(SHORTEST_TEXT, Math.floor(length * 0.8));
  while (length > SHORTEST_TEXT && estimateTokens(turns.map((turn) => squeeze(turn, length))) > tokens);
  return { ...view, squeezed: [...view.squeezed, { from: first.id, through: last.id, length }] };
}
