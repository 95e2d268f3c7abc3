import { sql } from "drizzle-orm";
import { FLUSH_LATER, insertGiven, typesOf, write } from "../../core/db/batched.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Usage } from "../models/model.ts";
import type { Caller } from "../toolbox/call.ts";
import { dayOf, scopesOf } from "./spent.ts";
import { dailyUsage, usage } from "./tables.ts";

const COLUMNS = [
  ...(["at", "runId", "sessionId", "actorId", "agent", "model", "costUsd", "durationMs"] as const),
  ...(["inputTokens", "cachedTokens", "outputTokens", "estimated"] as const),
];

const insertCall = write({ types: { ...typesOf(usage, COLUMNS), day: "date", scopes: "text[]" } }, (given) => ({
  recorded: sql`${insertGiven(usage, COLUMNS, given)} returning ${FLUSH_LATER}`,
  // In one order, so that two workers cannot deadlock.
  added_up: sql`
    insert into ${dailyUsage} (day, scope, tokens, usd, estimated)
    select ${given.day}, scope, sum(${given.inputTokens} + ${given.outputTokens}), coalesce(sum(${given.costUsd}), 0),
      bool_or(${given.estimated})
    from ${given.rows}, unnest(${given.scopes}) scope group by 1, 2 order by 1, 2
    on conflict (day, scope) do update set tokens = ${dailyUsage.tokens} + excluded.tokens,
      usd = ${dailyUsage.usd} + excluded.usd, estimated = ${dailyUsage.estimated} or excluded.estimated`,
}));

/**
 * Stored at once and not at the next checkpoint, since the money is spent even if the run is lost. It does not wait for
 * the disk, because every run would queue for the day's total meanwhile.
 */
export async function recordUsage(
  { db, clock, telemetry }: Runtime,
  caller: Caller,
  model: string,
  used: Usage,
  costUsd: number | undefined,
  durationMs?: number,
): Promise<void> {
  const at = clock.now();
  const { runId, session, actor, agent } = caller;
  telemetry.report("spent", { ...used, model, costUsd });
  await insertCall(db, {
    ...used,
    ...{ at, runId, sessionId: session.id, actorId: actor.id, agent: agent.name, model, durationMs },
    ...{ costUsd, day: dayOf(at), scopes: Object.values(scopesOf(actor.id, agent.name)) },
  });
}
