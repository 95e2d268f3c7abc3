import { counted } from "../../analysis/amounts.ts";
import type { StatementTotal } from "./engine.ts";
import { openDatabase } from "./open.ts";
import { gapIn, longestFirst, showSession } from "./sessions.ts";
import type { DatabaseSettings } from "./settings.ts";
import { type Finding, listed, secondsBefore, showSeconds, type Visit } from "./survey.ts";

const SLOW_SECONDS = 2;

export async function examineSlowQueries(source: DatabaseSettings, visit: Visit): Promise<Finding> {
  const database = await openDatabase(source, visit);
  const sessions = await database.sessions();
  // A statement that waits for a lock is a victim, and db_locks names the culprit.
  const blocked = new Set((await database.waits()).map(({ waiter }) => waiter));
  const running = longestFirst(sessions.filter(({ id, state }) => state === "active" && !blocked.has(id)));
  const slow = running.filter(({ seconds }) => seconds >= SLOW_SECONDS);
  const totals = await database.statementTotals();
  const aside = blocked.size ? `, apart from ${blocked.size} waiting for locks` : "";
  return {
    verdict: `no statement has been running for ${SLOW_SECONDS}s or more${aside}`,
    // Totals reach back to an unknown time, so only what runs now can be a sign.
    signs: slow.slice(0, 1).map(({ seconds, statement }) => ({
      kind: "slow_queries",
      strength: Math.min(0.9, 0.2 + 0.1 * slow.length),
      since: secondsBefore(visit, seconds),
      says: {
        en: `${counted(slow.length, "slow statement")} running, the longest for ${showSeconds(seconds)}: ${statement}`,
        zh: `${slow.length} 条慢查询正在执行，最长 ${showSeconds(seconds)}：${statement}`,
      },
    })),
    details: [
      ...listed(running, 5, (session) => `  ${showSession(session)}`),
      ...("absent" in totals
        ? [`This shows only what runs now, since ${totals.absent}.`]
        : ["Most time in all, since the statistics were reset:", ...totals.map(showTotal)]),
    ],
    gap: await gapIn(database, sessions),
  };
}

const showTotal = ({ statement, calls, totalSeconds }: StatementTotal) =>
  `  ${showSeconds(totalSeconds)} in ${counted(calls, "call")}, ${showSeconds(totalSeconds / calls)} each: ${statement}`;
