import { createHash } from "node:crypto";
import { type Database, MAX_ROWS, type Session } from "./engine.ts";
import { showSeconds } from "./survey.ts";

/** Names the work that was seen: this transaction, and if it was running a statement, that statement. */
export function fingerprintOf({ id, user, state, transactionMark, statementMark }: Session): string {
  const marks = [id, user, transactionMark, state === "active" && statementMark];
  return createHash("sha256").update(JSON.stringify(marks)).digest("hex").slice(0, 10);
}

/** Cancelling does nothing to a session that runs no statement, so that one has to be ended. */
export function actionFor({ state }: Session): "cancel" | "end" | undefined {
  if (state === "active") return "cancel";
  return state === "idle in transaction" ? "end" : undefined;
}

export function showSession(session: Session): string {
  const { id, user, database, state, seconds, statement } = session;
  const time = state === "hidden" ? "" : ` for ${showSeconds(seconds)}`;
  const fingerprint = actionFor(session) ? `, fingerprint ${fingerprintOf(session)}` : "";
  return `session ${id} (${user}@${database}${fingerprint}) ${state}${time}${statement && `: ${statement}`}`;
}

export const longestFirst = (sessions: Session[]): Session[] => sessions.toSorted((a, b) => b.seconds - a.seconds);

export async function gapIn(database: Database, ...lists: unknown[][]): Promise<string | undefined> {
  const grant = await database.missingGrant();
  if (grant) return `other accounts' work is hidden. Grant ${grant} to the source's account.`;
  return lists.some(({ length }) => length >= MAX_ROWS) ? `only the first ${MAX_ROWS} rows were read.` : undefined;
}
