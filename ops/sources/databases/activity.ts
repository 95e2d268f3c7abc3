import { groupBy } from "../../../core/util/collections.ts";
import { percent } from "../../analysis/amounts.ts";
import { ServerFull, type Session } from "./engine.ts";
import { openDatabase } from "./open.ts";
import { gapIn, longestFirst, showSession } from "./sessions.ts";
import type { DatabaseSettings } from "./settings.ts";
import { type Finding, listed, type Visit } from "./survey.ts";

const LONG_SECONDS = 5;

export function connectionSigns(used: number, allowed: number): Finding["signs"] {
  const share = percent(used, allowed);
  if (share < 80) return [];
  const says = {
    en: `${used} of ${allowed} connections in use (${share}%)`,
    zh: `连接数 ${used}/${allowed}（${share}%）`,
  };
  return [{ kind: "db_connections", strength: Math.min(1, 0.3 + (share - 80) * 0.035), says }];
}

export function turnedAway(): Finding {
  const says = { en: "refusing new connections: the limit is reached", zh: "连接数已达上限，正在拒绝新连接" };
  return {
    verdict: says.en,
    signs: [{ kind: "db_connections", strength: 1, says }],
    details: [],
    gap: "this check was turned away too, so it saw nothing else.",
  };
}

export async function examineActivity(source: DatabaseSettings, visit: Visit): Promise<Finding> {
  const database = await openDatabase(source, visit).catch((error) => {
    if (!(error instanceof ServerFull)) throw error;
  });
  if (!database) return turnedAway();
  const [usage] = await database.connections();
  if (!usage) throw new Error("the server did not count its connections");
  const sessions = (await database.sessions()).filter(({ state }) => state !== "background");
  const long = sessions.filter(
    ({ state, seconds, transactionSeconds }) =>
      state !== "idle" && Math.max(seconds, transactionSeconds) >= LONG_SECONDS,
  );
  return {
    verdict: `${usage.used} of ${usage.allowed} connections in use`,
    signs: connectionSigns(usage.used, usage.allowed),
    details: [
      `By state: ${tally(sessions, "state")}. By account: ${tally(sessions, "user")}.`,
      ...listed(longestFirst(long), 8, (session) => `  ${showSession(session)}`),
    ],
    gap: await gapIn(database, sessions),
  };
}

function tally(sessions: Session[], key: "state" | "user"): string {
  const largest = groupBy(sessions, (session) => session[key]).sort((a, b) => b.length - a.length);
  return listed(largest, 5, (same) => `${same.length} ${same[0][key]}`).join(", ") || "none";
}
