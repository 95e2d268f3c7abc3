import { z } from "zod";
import { loadRows } from "../../../agents/history/history.ts";
import type { Actor } from "../../../core/chat/roles.ts";
import type { Db } from "../../../core/db/store.ts";
import type { Turn } from "../../../core/sessions/conversation.ts";
import { sessionById } from "../../../core/sessions/sessions.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { ownRun, runsBeforeNext } from "../../../gateway/api/branches.ts";
import type { UploadedTurn } from "../../../gateway/api/start.ts";
import type { Place } from "./question.ts";

const MOST_TURNS_COPIED = 400;

/** Where to go on from a response. One that has been continued before gets a branch, blind to what followed it. */
export async function placeAfter(db: Db, actor: Actor, responseId: string): Promise<Place> {
  const id = z.uuid().safeParse(responseId.replace(/^resp_/, "")).data;
  const run = id && (await ownRun(db, actor, id));
  if (!run) {
    const problem = "previous_response_id names no response that this key was given. Leave it out to start afresh.";
    throw new Refusal(404, "previous_response_not_found", problem);
  }
  const session = await sessionById(db, run.sessionId);
  if (session.incident) return { session: run.session, incident: session.incident };
  const runIds = await runsBeforeNext(db, run);
  if (!runIds) return { session: run.session };

  const rows = await loadRows(db, session, 0, MOST_TURNS_COPIED);
  const kept = rows.slice(0, rows.findLastIndex(({ runId }) => runIds.has(runId)) + 1);
  const { planOnly, profile } = session;
  return { history: kept.map(({ turn }) => copyOf(turn)), settings: { planOnly, profile } };
}

/** A vendor's signatures would not survive the inbox's redaction, and images travel as files. */
function copyOf(turn: Turn): UploadedTurn {
  if (turn.role !== "user") return turn.role === "tool" ? turn : { ...turn, vendor: undefined };
  const uploads = turn.images?.map(({ base64 }) => ({ name: "image", bytes: Buffer.from(base64, "base64") }));
  return { role: "user", text: turn.text, uploads };
}
