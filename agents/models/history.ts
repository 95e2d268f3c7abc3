import type { AssistantTurn, ToolCall, ToolTurn, Turn, UserTurn } from "../../core/sessions/conversation.ts";

const ID_EVERY_VENDOR_TAKES = /^[\w-]{1,40}$/;
const LOST_RESULT = "No result was recorded for this call. It may or may not have run.";

/**
 * A history that every vendor accepts: it starts with a user turn and does not end with an assistant turn, no turn
 * is blank, and each call has an id of its own and its result right behind it.
 */
export function mendHistory(turns: Turn[]): Turn[] {
  const mended: Turn[] = [];
  const usedIds = new Set<string>();
  for (const [index, turn] of turns.entries()) {
    if (turn.role === "user") addUserTurn(mended, turn);
    if (turn.role !== "assistant") continue;
    const results = resultsAfter(turns, index);
    const pairs = turn.toolCalls.map((call) => pairUp(call, results, usedIds));
    addAssistantTurn(mended, { ...turn, toolCalls: pairs.map((pair) => pair.call) });
    mended.push(...pairs.map((pair) => pair.result));
  }
  if (mended[0]?.role !== "user") mended.unshift({ role: "user", text: "(No earlier message is shown.)" });
  if (mended.at(-1)?.role === "assistant") mended.push({ role: "user", text: "Continue." });
  return mended;
}

const paragraphs = (...texts: string[]) => texts.filter((text) => text.trim()).join("\n\n");

function addUserTurn(mended: Turn[], turn: UserTurn): void {
  if (!turn.text.trim() && !turn.images?.length) return;
  const last = mended.at(-1);
  if (last?.role !== "user") return void mended.push(turn);
  const images = [...(last.images ?? []), ...(turn.images ?? [])];
  mended.splice(-1, 1, { role: "user", text: paragraphs(last.text, turn.text), ...(images.length > 0 && { images }) });
}

function addAssistantTurn(mended: Turn[], turn: AssistantTurn): void {
  if (!turn.text.trim() && turn.toolCalls.length === 0) return;
  const last = mended.at(-1);
  if (last?.role === "assistant") mended.splice(-1, 1, { ...turn, text: paragraphs(last.text, turn.text) });
  else mended.push(turn);
}

/** A user's message may have slipped in between a call and its result, so look as far as the next assistant turn. */
function resultsAfter(turns: Turn[], index: number): ToolTurn[] {
  let end = index + 1;
  while (end < turns.length && turns[end]?.role !== "assistant") end++;
  return turns.slice(index + 1, end).filter((turn) => turn.role === "tool");
}

function pairUp(call: ToolCall, results: ToolTurn[], usedIds: Set<string>): { call: ToolCall; result: ToolTurn } {
  const position = results.findIndex((result) => result.callId === call.id);
  const [found] = position < 0 ? [] : results.splice(position, 1);
  // A new id depends only on the turns before it, so the prompt's prefix stays the same as the history grows.
  let id = call.id;
  for (let serial = usedIds.size; usedIds.has(id) || !ID_EVERY_VENDOR_TAKES.test(id); serial++) id = `mended_${serial}`;
  usedIds.add(id);
  const name = call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
  const { text, failed } = found ?? { text: LOST_RESULT, failed: true };
  return {
    call: { ...call, id, name },
    result: { role: "tool", callId: id, name, text: text.trim() ? text : "(no output)", failed },
  };
}
